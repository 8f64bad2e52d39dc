"""Who may use the pages. The ledger holds only a hash of each key, and the campaign's one server keeps a copy."""

import base64
import hashlib
import hmac
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from labelsure.arrays import Ints
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.live.campaign import LiveCampaign
from labelsure.live.control import roster
from labelsure.live.state.records import Retired
from labelsure.live.storage.ledger.schema import invitations, keys
from labelsure.live.storage.ledger.storage import LedgerTransaction
from labelsure.web import forms

REQUESTER = ""  # a name that no person can have

_UNKNOWN = "This link is not valid, or no longer. Open the whole link that you were sent, or ask for a new one."
_REPLACED = "This link is not valid any more, because the requester made a newer one. Open that, or ask them for it."
_REVOKED = (
    "The requester has ended your part in this job, so this link is not valid, and takes no more answers. "
    "You keep all that you earned before."
)


class KeyHolder(NamedTuple):
    name: str
    digest: str
    revoked: bool = False
    invitation: int | None = None
    finished: bool = False  # they joined by an open invitation, and chose to stop early

    @property
    def home(self) -> str:
        """Each key has its own pages, so that one browser can hold several."""
        return f"/{'requester' if self.name == REQUESTER else 'work'}/{self.digest[:16]}/"


class Invitation(NamedTuple):
    number: int
    digest: str
    closed: bool
    price: int
    places: int
    answers_each: int
    completion_code: str | None


class Keys:
    """Methods that make a key take the caller's own as `by`."""

    def __init__(self, campaign: LiveCampaign) -> None:
        self._campaign, self._lock = campaign, threading.Lock()
        self._load()

    def holder(self, key: str) -> KeyHolder | None:
        return self._digest_to_holder.get(_digest(key))

    def invitation(self, key: str) -> Invitation | None:
        digest = _digest(key)
        return next((invitation for invitation in self.invitations.values() if invitation.digest == digest), None)

    def joined_by(self, name: str) -> int:
        """The number of a person's open invitation, or 0."""
        return (name in self.holders and self.holders[name].invitation) or 0

    def why_refused(self, key: str) -> str:
        digest = _digest(key)
        if any(holder.digest == digest for holder in self.holders.values()):
            return _REVOKED
        with self._campaign.reading() as state:
            return _REPLACED if digest in state.retired_keys else _UNKNOWN

    def replace_requester(self, key: str) -> None:
        with self._changing() as change:
            _store(change, KeyHolder(REQUESTER, _digest(key)))

    def invite(self, by: str, form: forms.Invite) -> str:
        key = _derive(by, form)
        with self._changing() as change:
            if not self._is_repeat(change, key):
                self._campaign.add_person(form.name, form.price, pay_to=form.pay_to)
                _store(change, KeyHolder(form.name, _digest(key)))
        return key

    def link(self, by: str, form: forms.Link) -> str:
        """A key for a person who is in the campaign already. Their old one stops working."""
        key = _derive(by, form)
        with self._changing() as change:
            roster.check_person(change.state, form.name, ("person",))
            if not self._is_repeat(change, key):
                roster.reinstate(change, form.name)
                old = self.holders.get(form.name, KeyHolder(form.name, ""))
                if old.digest:
                    change.record(Retired(old.digest))
                _store(change, old._replace(digest=_digest(key), revoked=False))
        return key

    def revoke(self, name: str) -> None:
        """End a person's key and pass their work on. What they have earned stays theirs."""
        with self._changing() as change:
            roster.check_person(change.state, name, ("person",))
            roster.dismiss(change, name)
            _store(change, self.holders.get(name, KeyHolder(name, ""))._replace(revoked=True))

    def open_invitation(self, by: str, form: forms.OpenInvitation) -> str:
        key, price = _derive(by, form), money.price_to_units(form.price)
        with self._changing() as change:
            if not self.invitation(key):
                offer = price, form.places, form.answers_each, form.completion_code
                invitation = Invitation(len(self.invitations) + 1, _digest(key), False, *offer)
                change.connection.execute(invitations.insert(), invitation._asdict())
        return key

    def close_invitation(self, number: int) -> None:
        """Let nobody else join. Those who have joined go on."""
        if number not in self.invitations:
            raise InputError(f"There is no invitation {number}. The overview lists them.")
        with self._changing() as change:
            change.connection.execute(invitations.update().where(invitations.c.number == number), {"closed": True})

    def admit(self, by: str, invitation: Invitation, name: str, form: forms.Join, tasks: Ints | None) -> str:
        key = _derive(by, form)
        with self._changing() as change:
            roster.add(change, name, invitation.price, form.participant, tasks)
            _store(change, KeyHolder(name, _digest(key), invitation=invitation.number))
        return key

    def joined_key(self, by: str, holder: KeyHolder, form: forms.Join) -> str | None:
        """The holder's key, if it still works and this is the form by which they were admitted."""
        key = _derive(by, form)
        return key if self.holder(key) == holder else None

    def finish(self, name: str) -> None:
        with self._changing() as change:
            roster.set_aside(change, change.state.codes(name)[-1])
            _store(change, self.holders[name]._replace(finished=True))

    def _is_repeat(self, change: LedgerTransaction, key: str) -> bool:
        """Whether this request was made before. An old page that is reloaded must not bring an ended key back."""
        digest = _digest(key)
        ended = any(holder.digest == digest and holder.revoked for holder in self.holders.values())
        if ended or digest in change.state.retired_keys:
            raise InputError("That link has since been replaced or revoked. Make a new one on the overview.")
        return digest in self._digest_to_holder

    @contextmanager
    def _changing(self) -> Iterator[LedgerTransaction]:
        with self._lock:
            with self._campaign.writing() as change:
                yield change
            self._load()

    def _load(self) -> None:
        with self._campaign.ledger.reading() as connection:
            holders = [KeyHolder(*row) for row in connection.execute(keys.select())]
            rows = connection.execute(invitations.select().order_by(invitations.c.number)).all()
        self.invitations = {row.number: Invitation(*row) for row in rows}
        self.joined = Counter(holder.invitation for holder in holders)
        self.holders = {holder.name: holder for holder in holders}
        self._digest_to_holder = {holder.digest: holder for holder in holders if not holder.revoked}


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def _derive(by: str, form: forms.KeyRequest) -> str:
    """A new key is derived from the request for it, so a double click or a reload shows the same one again."""
    return base64.urlsafe_b64encode(hmac.digest(by.encode(), form.model_dump_json().encode(), "sha256")[:24]).decode()


def _store(change: LedgerTransaction, holder: KeyHolder) -> None:
    change.connection.execute(keys.delete().where(keys.c.name == holder.name))
    change.connection.execute(keys.insert(), holder._asdict())
