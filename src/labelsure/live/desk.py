"""One person's side of a campaign. Nothing here says why a task was asked, or what anyone else answered."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from labelsure import money
from labelsure.arrays import Ints
from labelsure.codes import EXPERT, OPEN, SKIPPED, WITHDRAWN, Presence
from labelsure.errors import InputError
from labelsure.live import roster
from labelsure.live.budget import over_budget
from labelsure.live.campaign import LiveCampaign
from labelsure.live.records import Credited
from labelsure.live.session import Change


class Assignment(NamedTuple):
    task: int  # its code, by which it is answered
    question: str
    image: str | None  # a URL, or a path within the campaign's folder
    price: float


class Standing(NamedTuple):
    must_bid: bool
    presence: Presence
    price: float | None  # in force for new requests
    waiting: int
    answers: int
    earned: float


class Desk:
    """For a worker, or a member of the expert's team."""

    def __init__(self, campaign: LiveCampaign, name: str) -> None:
        self._campaign, self._name = campaign, name

    def standing(self) -> Standing:
        with self._campaign.reading() as book:
            worker, done = book.code(self._name), book.answered(self._name)
            earned = money.to_float(money.total(book.state.requests.rows.price[done]))
            if worker is None:
                return Standing(True, Presence.AWAY, None, 0, len(done), earned)
            price = money.to_float(book.price(worker))
            return Standing(False, book.presence(worker), price, len(book.waiting(worker)), len(done), earned)

    def assignments(self, most: int = 1) -> list[Assignment]:
        """The next open requests. One of a team who has finished their share helps with the rest, from the far end."""
        with self._campaign.reading() as book:
            if book.controls.paused or over_budget(book):
                return []
            ids, terms, rows = book.share(self._name), book.terms, book.state.requests.rows
            ids = (ids if len(ids) else book.waiting(book.code(self._name))[::-1])[:most]
            return [
                Assignment(
                    task,
                    terms.ask(task),
                    terms.columns[terms.image][task] or None if terms.image else None,
                    money.to_float(price),
                )
                for task, price in zip(rows.task[ids].tolist(), rows.price[ids].tolist(), strict=True)
            ]

    def answer(self, task: int, label: str | None, *, late: bool = True) -> bool:
        """Record a label, or None for a skip, and say whether it was new. The first answer is final.

        Unless `late`, an answer to a withdrawn request is not recorded.
        """
        with self._campaign.writing() as change:
            book, worker = change.book, change.book.code(self._name)
            code = SKIPPED if label is None else book.terms.classes.code(label)
            if code is None:
                raise InputError(f"That is not a label. Choose from {book.terms.classes}.")
            asked = worker is not None and 0 <= task < len(book.terms.tasks)
            if not asked or (ids := book.state.requests.find(np.array([task]), worker or 0))[0] < 0:
                raise InputError("You were not asked about that task.")
            if not late and book.state.requests.rows.label[ids[0]] == WITHDRAWN:
                return False
            return bool(take_answers(change, self._name, ids, np.array([code], np.int32)))

    def bid(self, amount: object) -> None:
        """Place the one bid, the least that is accepted for an answer, and so join. A second changes nothing."""
        bid, ceiling = money.price_to_units(amount, "A bid"), self._campaign.config.ceiling
        with self._campaign.writing() as change:
            member = change.book.members.get(self._name)
            if member and member.active and member.worker is None and ceiling is not None:
                worker = change.engine.join(ceiling, slow=True, bid=bid)
                change.seal(worker, bid)
                change.record(replace(member, worker=worker))

    def arrive(self) -> None:
        """Say that a person whose requests expired is back for more."""
        if self.standing().presence == Presence.AWAY:
            with self._campaign.writing() as change:
                if (worker := change.book.code(self._name)) is not None:
                    roster.bring_back(change, worker)


def take_answers(change: Change, name: str, ids: Ints, labels: Ints) -> int:
    """Record a person's answers, late ones too, and return how many were new."""
    requests = change.book.state.requests
    if (requests.rows.label[ids] == WITHDRAWN).any():
        ids = change.engine.reopen(ids)
    _, first = np.unique(ids, return_index=True)
    if len(new := first[requests.rows.label[ids[first]] == OPEN]):
        worker = int(requests.rows.worker[ids[0]])
        change.engine.tell(ids[new], labels[new])
        roster.bring_back(change, worker)
        if worker == EXPERT:
            change.record(Credited(name, ids[new]))
    return len(new)
