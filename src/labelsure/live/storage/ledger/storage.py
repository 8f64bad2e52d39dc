"""Keeps a campaign in memory in step with its ledger, among any number of threads and processes."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

import sqlalchemy as sa

from labelsure.engine import Engine, events
from labelsure.job.spec import JobSpec
from labelsure.live.config.settings import Config
from labelsure.live.state.progress import summarise
from labelsure.live.state.records import Record
from labelsure.live.state.state import CampaignState
from labelsure.live.storage.base import Lease, Links, Storage, Transaction
from labelsure.live.storage.ledger import Ledger, LedgerError, log, schema
from labelsure.live.storage.ledger.claims import take_lease
from labelsure.live.storage.ledger.schema import invitations, keys
from labelsure.policies import Decision, Policy, View, make_policy

_SECONDS_BETWEEN_SUMMARIES = 1

_JOINED = sa.select(sa.func.count()).where(keys.c.invitation == invitations.c.number).scalar_subquery()
_OPEN_INVITATIONS = invitations.select().where(~invitations.c.closed, invitations.c.places > _JOINED)
_HOLDERS = sa.select(keys.c.name, keys.c.revoked, keys.c.finished, invitations.c.answers_each).select_from(
    keys.outerjoin(invitations, keys.c.invitation == invitations.c.number)
)


@dataclass
class LedgerTransaction(Transaction):
    connection: sa.Connection

    def seal(self, worker: int, bid: int) -> None:
        self.connection.execute(schema.bids.insert(), {"worker": worker, "bid": bid})

    def links(self) -> Links:
        holders = self.connection.execute(_HOLDERS).all()
        return Links(
            open_invitation=self.connection.execute(_OPEN_INVITATIONS).first() is not None,
            holders=[name for name, *_ in holders],
            revoked={name for name, revoked, *_ in holders if revoked},
            allowances={name: 0 if finished else most for name, _, finished, most in holders if most is not None},
        )


class LedgerStorage(Storage):
    def __init__(self, ledger: Ledger, config: Config, policy: Policy | None = None) -> None:
        super().__init__(config, policy)
        self.ledger = ledger
        self._writer = threading.RLock()  # held for a whole transaction
        self._memory = threading.RLock()  # held to read or change the state
        self._loaded: tuple[CampaignState, Engine] | None = None
        self._change: LedgerTransaction | None = None
        self._pending: list[Record] = []
        self._now = self._summarised_at = 0.0
        self._summary_due = False

    @property
    def job_spec(self) -> JobSpec | None:
        if not self.ledger.has_begun():
            return None
        with self.reading() as state:
            return state.job_spec

    def begin(self, job_spec: JobSpec, secret: bytes) -> None:
        self.ledger.open(create=True)
        with self.ledger.writing() as connection:
            if connection.scalar(schema.campaign.select()) is None:
                connection.execute(schema.campaign.insert(), {"secret": secret, "terms": job_spec.pack()})

    @contextmanager
    def reading(self) -> Iterator[CampaignState]:
        """The campaign as of this process's latest transaction. It waits for neither the database nor the policy."""
        while True:
            with self._memory:
                if self._loaded:
                    yield self._loaded[0]
                    return
            with self._writer, self._memory, self.ledger.reading() as connection:
                self._catch_up(connection)

    @contextmanager
    def writing(self) -> Iterator[LedgerTransaction]:
        """Take the write lock, catch up with other processes, act, and commit. A nested block joins the outer one."""
        with self._writer:
            if self._change:
                yield self._change
                return
            with self.ledger.writing() as connection, self._memory:
                state, engine = self._catch_up(connection)
                self._set_limits(state, engine)
                self._change, self._now = LedgerTransaction(state, engine, self._journal, connection), time.time()
                try:
                    yield self._change
                    self._commit(connection, state)
                finally:
                    if self._pending:  # the state is ahead of the ledger
                        self._loaded, self._pending = None, []
                    self._change = None

    def lease(self) -> AbstractContextManager[Lease]:
        return take_lease(self.ledger, self._connection)

    @contextmanager
    def lock(self, number: int) -> Iterator[bool]:
        with self.ledger.lock(number) as lock:
            yield lock.taken

    def close(self) -> None:
        """Leave a summary that is up to date, if the ledger can still be written."""
        if self._summary_due and self._loaded:
            with suppress(LedgerError), self.writing():
                self._summarised_at = 0

    def _connection(self) -> sa.Connection:
        assert self._change, "claims are made inside `writing`"
        return self._change.connection

    def _journal(self, record: Record) -> None:
        assert self._change, "changes are made inside `writing`"
        self._pending.append(record)
        self._change.state.note(record, self._now)

    def _commit(self, connection: sa.Connection, state: CampaignState) -> None:
        now = time.time()
        if self._pending:
            log.append(connection, state.last, self._now, self._pending)
            state.last += len(self._pending)
            self._summary_due = True
        if self._summary_due and abs(now - self._summarised_at) > _SECONDS_BETWEEN_SUMMARIES:
            summary = {"event": state.last, "time": now, "status": summarise(state, self.config).to_json()}
            connection.execute(schema.summary.delete())
            connection.execute(schema.summary.insert(), summary)
            self._summary_due, self._summarised_at = False, now
        connection.commit()
        self._pending = []

    def _catch_up(self, connection: sa.Connection) -> tuple[CampaignState, Engine]:
        loaded, self._loaded = self._loaded, None  # so that a replay cut short is not taken for whole
        state, engine = loaded or self._load(connection)
        new_bids = False
        for number, record, when in log.read(connection, state.last):
            state.replay(record, when)
            state.last = number
            new_bids |= isinstance(record, events.Joined) and record.bidder
        if new_bids:
            for worker, bid in connection.execute(schema.bids.select()):
                engine.auction.seal(worker, bid)
        self._loaded = state, engine
        return self._loaded

    def _load(self, connection: sa.Connection) -> tuple[CampaignState, Engine]:
        secret, job_spec = connection.execute(schema.campaign.select()).one()
        state = CampaignState(JobSpec.unpack(job_spec), secret)
        policy = _Unlocking(self.policy or make_policy(self.config.policy), self._memory)
        return state, self._engine_for(state, policy, self._journal)


class _Unlocking(Policy):
    """Lets readers in while the policy thinks, which can take seconds. No request is open then, so none can leak."""

    def __init__(self, policy: Policy, memory: "threading.RLock") -> None:
        self._policy, self._memory = policy, memory
        vars(self).update(name=policy.name, reads_content=policy.reads_content)

    def check(self, view: View) -> None:
        self._policy.check(view)

    def decide(self, view: View) -> Decision:
        self._memory.release()
        try:
            return self._policy.decide(view)
        finally:
            self._memory.acquire()
