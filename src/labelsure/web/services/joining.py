"""Joining by an open invitation, and coming back to it."""

import threading
from collections.abc import Sequence
from itertools import count
from typing import Literal, NamedTuple

from labelsure.arrays import Ints
from labelsure.engine import queries
from labelsure.errors import InputError
from labelsure.live.campaign import LiveCampaign
from labelsure.live.control import roster
from labelsure.live.state import progress
from labelsure.live.state.status import Phase
from labelsure.web import forms
from labelsure.web.services.keys import Invitation, KeyHolder, Keys
from labelsure.web.services.working import WorkService

Reason = Literal["full", "closed", "done", "budget", "revoked", "working", "finished", "all done", "stopped"]

# The first four are for newcomers, and the rest for those who have joined.
_REASONS: dict[Reason, str] = {
    "full": "This job has no places left",
    "closed": "The requester has closed this invitation",
    "done": "This job is done",
    "budget": "This job has stopped, because its budget is used up",
    "revoked": "The requester has ended your part in this job",
    "working": "You have joined already, in another browser",
    "finished": "You have finished your part in this job",
    "all done": "You took part, and the job is done",
    "stopped": "You took part, and the job has stopped because its budget is used up",
}


class JoinRefusal(NamedTuple):
    """Why someone cannot take a place."""

    reason: Reason
    completion_code: str | None = None

    @property
    def text(self) -> str:
        return _REASONS[self.reason]

    @property
    def newcomer(self) -> bool:
        return self.reason in ("full", "closed", "done", "budget")


class Place(NamedTuple):
    name: str
    key: str
    pay_to: str | None


class JoinService:
    """Methods take the invitation's key as `by`."""

    def __init__(self, campaign: LiveCampaign, keys: Keys, working: WorkService) -> None:
        self._campaign, self._keys, self._working = campaign, keys, working
        self._lock = threading.Lock()

    def place(self, by: str, invitation: Invitation, nonces: Sequence[str], participant: str | None) -> Place | None:
        """The place that was taken with one of these secrets, by this participant if one is named."""
        for holder, first_id, pay_to in self._participants(participant):
            for nonce in nonces if holder.invitation == invitation.number else []:
                if key := self._keys.joined_key(by, holder, forms.Join(participant=first_id, nonce=nonce)):
                    return Place(holder.name, key, pay_to)
        return None

    def refusal(self, invitation: Invitation, participant: str | None) -> JoinRefusal | None:
        """An id is no secret, so it opens no page. It does get the completion code, once that is earned."""
        holders = [holder for holder, _, _ in self._participants(participant)] if participant else []
        if any(holder.revoked for holder in holders):
            return JoinRefusal("revoked")
        if joined := [holder for holder in holders if holder.invitation == invitation.number]:
            work = self._working.preview(joined[0].name)
            if work.state in ("finished", "done"):
                return JoinRefusal("finished" if work.state == "finished" else "all done", invitation.completion_code)
            return JoinRefusal("stopped", invitation.completion_code) if work.out_of_budget else JoinRefusal("working")
        with self._campaign.reading() as state:
            phase = progress.phase(state, self._campaign.config.expire_hours)
        if phase == Phase.DONE:
            return JoinRefusal("done")
        if invitation.closed:
            return JoinRefusal("closed")
        if self._keys.joined[invitation.number] >= invitation.places:
            return JoinRefusal("full")
        return JoinRefusal("budget") if phase == Phase.BUDGET else None

    def join(self, by: str, invitation: Invitation, form: forms.Join) -> str | JoinRefusal:
        """The participant's key. The same form gets the same key again."""
        with self._lock:
            if place := self.place(by, invitation, [form.nonce], form.participant):
                return place.key
            if refusal := self.refusal(invitation, form.participant):
                return refusal
            name, tasks = self._free_name(form.participant), self._new_tasks(form.participant)
            return self._keys.admit(by, invitation, name, form, tasks)

    def correct_address(self, place: Place, pay_to: str) -> None:
        with self._lock, self._campaign.writing() as change:
            invitation = self._keys.holders[place.name].invitation
            if any(who.name != place.name and who.invitation == invitation for who, _, _ in self._participants(pay_to)):
                raise InputError("Someone else has joined with that address. Check it, or ask the requester.")
            roster.set_address(change, self._campaign.config, place.name, pay_to)

    def _participants(self, participant: str | None) -> list[tuple[KeyHolder, str, str | None]]:
        """Those who joined by any invitation, with the id that they gave then and the one that is paid now."""
        with self._campaign.reading() as state:
            joined = [
                (holder, state.members[name].pay_to or "", roster.address(state, self._campaign.config, name))
                for name, holder in self._keys.holders.items()
                if holder.invitation
            ]
        wanted = participant and participant.casefold()
        return [each for each in joined if not wanted or wanted in (each[1].casefold(), (each[2] or "").casefold())]

    def _free_name(self, participant: str) -> str:
        """Someone who joins a second invitation is a new worker, with that invitation's price and limit."""
        with self._campaign.reading() as state:
            taken = set(map(str.casefold, state.members))
        first = f"crowd-{participant}"[:60]
        names = (first if number == 1 else f"{first} {number}" for number in count(1))
        return next(name for name in names if name.casefold() not in taken)

    def _new_tasks(self, participant: str) -> Ints | None:
        """The tasks that they were not asked under another name. Two answers from one person are not independent."""
        with self._campaign.reading() as state:
            earlier = [code for holder, _, _ in self._participants(participant) for code in state.codes(holder.name)]
            return queries.tasks_not_asked(state, earlier) if earlier else None
