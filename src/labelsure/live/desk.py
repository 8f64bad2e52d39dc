"""One person's side of a campaign. Nothing here says why a task was asked, or what anyone else answered."""

import time
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from labelsure import money
from labelsure.arrays import Ints
from labelsure.codes import EXPERT, OPEN, SKIPPED, WITHDRAWN, Presence
from labelsure.errors import InputError
from labelsure.live import roster
from labelsure.live.book import Book
from labelsure.live.budget import over_budget
from labelsure.live.campaign import LiveCampaign
from labelsure.live.records import Credited, Grace
from labelsure.live.session import Change

Refusal = Literal["teammate", "withdrawn", "budget", "locked"]

_MOST_GRACE = 60  # seconds after an answer, so that nobody can hold a job up by undoing it again and again


class NotRecordedError(InputError):
    """An answer or a correction came too late."""

    def __init__(self, reason: Refusal) -> None:
        super().__init__(reason)
        self.reason = reason


class Assignment(NamedTuple):
    task: int  # its code, by which it is answered
    question: str
    image: str | None  # a URL, or a path within the campaign's folder
    price: float


class LastAnswer(NamedTuple):
    assignment: Assignment
    label: str | None
    correctable: bool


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
            ids = book.share(self._name)[:most]
            if len(ids) < most:
                rest = book.waiting(book.code(self._name))[::-1][:most]
                ids = np.concatenate([ids, rest[~np.isin(rest, ids)]])[:most]
            return [_assignment(book, request) for request in ids.tolist()]

    def answer(self, task: int, label: str | None) -> bool:
        """Record a label, or None for a skip, and say whether it was new. A second answer changes nothing.

        A task that was passed on is still paid if it was the person's current one.

        Raises:
            NotRecordedError: The answer cannot be paid.
        """
        with self._campaign.writing() as change:
            book = change.book
            code, request = _code(book, label), self._request(book, task)
            worker, told = int(book.state.requests.rows.worker[request]), book.state.requests.rows.label[request]
            if told >= SKIPPED and worker == EXPERT and request not in book.answered(self._name):
                raise NotRecordedError("teammate")
            if told == WITHDRAWN and (worker, task) not in book.left_on_screen:
                raise NotRecordedError("withdrawn")
            try:
                return bool(take_answers(change, self._name, np.array([request]), code))
            except InputError:  # its words are for the requester
                raise NotRecordedError("budget") from None

    def last_answer(self) -> LastAnswer | None:
        with self._campaign.reading() as book:
            if (request := book.last_answered(self._name)) is None:
                return None
            code = int(book.state.requests.rows.label[request])
            label = None if code == SKIPPED else book.terms.labels[code]
            return LastAnswer(_assignment(book, request), label, request >= book.state.locked)

    def correct(self, task: int, label: str | None) -> None:
        """Replace one of this person's answers, at no further pay.

        Raises:
            NotRecordedError: Something has been decided from it.
        """
        with self._campaign.writing() as change:
            code, request = _code(change.book, label), self._request(change.book, task)
            if request not in change.book.answered(self._name):
                raise InputError("You have not answered that task.")
            try:
                change.engine.correct(np.array([request]), code)
            except InputError:
                raise NotRecordedError("locked") from None

    def give_grace(self, seconds: float) -> None:
        """Let nothing be decided from the last answer for so long from now."""
        with self._campaign.writing() as change:
            book, worker, last = change.book, change.book.code(self._name), self.last_answer()
            if worker is not None and last and last.correctable:
                change.record(Grace(self._name, min(time.time() + seconds, book.active_at[worker] + _MOST_GRACE)))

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

    def _request(self, book: Book, task: int) -> int:
        worker = book.code(self._name)
        asked = worker is not None and 0 <= task < len(book.terms.tasks)
        if not asked or (request := int(book.state.requests.find(np.array([task]), worker or 0)[0])) < 0:
            raise InputError("You were not asked about that task.")
        return request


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


def _assignment(book: Book, request: int) -> Assignment:
    terms, rows = book.terms, book.state.requests.rows
    task = int(rows.task[request])
    image = terms.columns[terms.image][task] if terms.image else None
    return Assignment(task, terms.ask(task), image or None, money.to_float(rows.price[request]))


def _code(book: Book, label: str | None) -> Ints:
    code = SKIPPED if label is None else book.terms.classes.code(label)
    if code is None:
        raise InputError(f"That is not a label. Choose from {book.terms.classes}.")
    return np.array([code], np.int32)
