"""One person's side of a campaign. Nothing here says why a task was asked, or what anyone else answered."""

import time
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from labelsure.arrays import Ints
from labelsure.codes import EXPERT, SKIPPED, WITHDRAWN, Presence
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.live.campaign import LiveCampaign
from labelsure.live.control import roster
from labelsure.live.control.answers import take_answers
from labelsure.live.state.budget import over_budget
from labelsure.live.state.records import Grace
from labelsure.live.state.state import CampaignState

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


class PersonStatus(NamedTuple):
    must_bid: bool
    presence: Presence
    price: float | None  # in force for new requests
    waiting: int
    answers: int
    earned: float


class Assignments:
    """For a worker, or a member of the expert's team."""

    def __init__(self, campaign: LiveCampaign, name: str) -> None:
        self._campaign, self._name = campaign, name

    def standing(self) -> PersonStatus:
        with self._campaign.reading() as state:
            worker, done = state.code(self._name), state.answered(self._name)
            earned = money.to_float(state.requests.cost(done))
            if worker is None:
                return PersonStatus(True, Presence.AWAY, None, 0, len(done), earned)
            price = money.to_float(state.price(worker))
            return PersonStatus(False, state.presence(worker), price, len(state.waiting(worker)), len(done), earned)

    def assignments(self, most: int = 1) -> list[Assignment]:
        """The next open requests. One of a team who has finished their share helps with the rest, from the far end."""
        with self._campaign.reading() as state:
            if state.controls.paused or over_budget(state):
                return []
            ids = state.share(self._name)[:most]
            if len(ids) < most:
                rest = state.waiting(state.code(self._name))[::-1][:most]
                ids = np.concatenate([ids, rest[~np.isin(rest, ids)]])[:most]
            return [_assignment(state, request) for request in ids.tolist()]

    def answer(self, task: int, label: str | None) -> bool:
        """Record a label, or None for a skip, and say whether it was new. A second answer changes nothing.

        A task that was passed on is still paid if it was the person's current one.

        Raises:
            NotRecordedError: The answer cannot be paid.
        """
        with self._campaign.writing() as change:
            state = change.state
            code, request = _code(state, label), self._request(state, task)
            worker, told = int(state.requests.worker(request)), state.requests.label(request)
            if told >= SKIPPED and worker == EXPERT and request not in state.answered(self._name):
                raise NotRecordedError("teammate")
            if told == WITHDRAWN and (worker, task) not in state.left_on_screen:
                raise NotRecordedError("withdrawn")
            try:
                return bool(take_answers(change, self._name, np.array([request]), code))
            except InputError:  # its words are for the requester
                raise NotRecordedError("budget") from None

    def last_answer(self) -> LastAnswer | None:
        with self._campaign.reading() as state:
            if (request := state.last_answered(self._name)) is None:
                return None
            code = int(state.requests.label(request))
            label = None if code == SKIPPED else state.job_spec.labels[code]
            return LastAnswer(_assignment(state, request), label, request >= state.locked)

    def correct(self, task: int, label: str | None) -> None:
        """Replace one of this person's answers, at no further pay.

        Raises:
            NotRecordedError: Something has been decided from it.
        """
        with self._campaign.writing() as change:
            code, request = _code(change.state, label), self._request(change.state, task)
            if request not in change.state.answered(self._name):
                raise InputError("You have not answered that task.")
            try:
                change.engine.correct(np.array([request]), code)
            except InputError:
                raise NotRecordedError("locked") from None

    def give_grace(self, seconds: float) -> None:
        """Let nothing be decided from the last answer for so long from now."""
        with self._campaign.writing() as change:
            state, worker, last = change.state, change.state.code(self._name), self.last_answer()
            if worker is not None and last and last.correctable:
                change.record(Grace(self._name, min(time.time() + seconds, state.active_at[worker] + _MOST_GRACE)))

    def bid(self, amount: object) -> None:
        """Place the one bid, the least that is accepted for an answer, and so join. A second changes nothing."""
        bid, ceiling = money.price_to_units(amount, "A bid"), self._campaign.config.ceiling
        with self._campaign.writing() as change:
            member = change.state.members.get(self._name)
            if member and member.active and member.worker is None and ceiling is not None:
                worker = roster.join_with_bid(change, ceiling, roster.Private(bid=bid), slow=True)
                change.record(replace(member, worker=worker))

    def arrive(self) -> None:
        """Say that a person whose requests expired is back for more."""
        if self.standing().presence == Presence.AWAY:
            with self._campaign.writing() as change:
                if (worker := change.state.code(self._name)) is not None:
                    roster.bring_back(change, worker)

    def _request(self, state: CampaignState, task: int) -> int:
        worker = state.code(self._name)
        asked = worker is not None and 0 <= task < len(state.job_spec.tasks)
        if not asked or (request := int(state.requests.find(np.array([task]), worker or 0)[0])) < 0:
            raise InputError("You were not asked about that task.")
        return request


def _assignment(state: CampaignState, request: int) -> Assignment:
    job_spec, requests = state.job_spec, state.requests
    task = int(requests.task(request))
    image = job_spec.columns[job_spec.image][task] if job_spec.image else None
    return Assignment(task, job_spec.ask(task), image or None, money.to_float(requests.price(request)))


def _code(state: CampaignState, label: str | None) -> Ints:
    code = SKIPPED if label is None else state.job_spec.classes.code(label)
    if code is None:
        raise InputError(f"That is not a label. Choose from {state.job_spec.classes}.")
    return np.array([code], np.int32)
