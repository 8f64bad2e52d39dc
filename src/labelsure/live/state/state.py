"""A live campaign in memory: the engine's state, with names and times. It is the sum of the ledger's records."""

import hashlib
from dataclasses import replace

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT, OPEN, SKIPPED, Presence, Purpose
from labelsure.engine import Job, State, events
from labelsure.errors import InputError
from labelsure.job.spec import JobSpec
from labelsure.live.state import records
from labelsure.live.state.tokens import Tokens
from labelsure.workers.specs import PEOPLE, WorkerSpec

_NONE: Ints = np.empty(0, np.int32)


class CampaignState(State):
    def __init__(self, job_spec: JobSpec, secret: bytes) -> None:
        self.job_spec = job_spec
        sizes = len(job_spec.tasks), len(job_spec.labels)
        super().__init__(
            Job(*sizes, job_spec.target, audited=job_spec.audited, weights=job_spec.ids.weights), 0, secret
        )
        self.commitment = hashlib.sha256(secret).hexdigest()
        self.last = 0  # the number of the latest record

        self.expert = records.Appointed("", "", "", [])
        self.members: dict[str, records.Enrolled] = {}  # by name
        self.workers: dict[int, records.Enrolled] = {}  # by code, replaced workers too
        self.controls = records.Controls()
        self.stopped: records.Stopped | None = None
        self.first_forecast: events.Forecast | None = None
        self.imported: set[str] = set()
        self.tokens = Tokens(job_spec)
        self.payouts: list[records.Paid] = []
        self.addresses: dict[str, records.Addressed] = {}  # by name
        self.retired_keys: set[str] = set()
        self.grace: dict[str, float] = {}  # by name, until the round's answers are acted on
        self.left_on_screen: set[tuple[int, int]] = set()  # a worker, and their current task when it was withdrawn
        self.invited_at = 0.0  # when the latest bidder was enrolled
        self.active_at: Floats = np.zeros(1)  # per worker, then the expert: when last given work, or last answered

        self._latest: Ints = np.full(1, -1)  # per worker, then the expert: the request that they answered last
        self._name_to_codes: dict[str, list[int]] = {}
        self._worker_to_open: dict[int, Ints] = {}
        self._worker_to_asked: dict[int, Ints] = {}
        self._member_to_credits: dict[str, list[int]] = {}

    def replay(self, record: records.Record, time: float | Floats) -> None:
        self.note(record, time)
        if isinstance(record, events.Event):
            self.apply(record)

    def note(self, record: records.Record, time: float | Floats) -> None:
        """Keep what the engine's state does not. This comes just before the state applies an event."""
        if not isinstance(record, records.Paid | records.Addressed | records.Retired):
            self.stopped = record if isinstance(record, records.Stopped) else None
        match record:
            case events.Answered(ids):
                workers = self.requests.rows.worker[ids]
                self.active_at[workers], self._latest[workers] = time, ids
            case events.Withdrawn(ids):
                rows = self.requests.rows
                for code in np.unique(rows.worker[ids]).tolist():
                    if (first := self.waiting(code)[0]) in ids:
                        self.left_on_screen.add((code, int(rows.task[first])))
            case events.Locked():
                self.grace = {}
            case events.Requested(workers=workers):
                self.active_at[workers] = time
                order = np.argsort(workers, kind="stable").astype(np.int32)
                codes, starts = np.unique(workers[order], return_index=True)
                for code, ids in zip(codes.tolist(), np.split(len(self.requests) + order, starts)[1:], strict=True):
                    self._worker_to_open[code] = np.concatenate([self.waiting(code), ids])
                    if code != EXPERT and self.pool.members[code].slow:
                        self._worker_to_asked[code] = np.concatenate([self._worker_to_asked.get(code, _NONE), ids])
            case events.Joined():
                self.active_at = np.insert(self.active_at, -1, time)
                self._latest = np.insert(self._latest, -1, -1)
            case events.Forecast():
                self.first_forecast = self.first_forecast or record
            case records.Appointed():
                self.expert = record
                self.job = replace(self.job, slow_expert=record.kind in PEOPLE)
            case records.Enrolled(name, worker=worker):
                self.members[name] = record
                if worker is None:
                    self.invited_at = float(time)
                else:
                    if worker not in self.workers:
                        self._name_to_codes.setdefault(name, []).append(worker)
                    self.workers[worker] = record
            case records.Credited(name, ids):
                self._member_to_credits.setdefault(name, []).extend(ids.tolist())
            case records.Imported(digest):
                self.imported.add(digest)
            case records.Controls():
                self.controls = record
            case records.Grace(name, until):
                self.grace[name] = until
            case records.Addressed(name):
                self.addresses[name] = record
            case records.Retired(digest):
                self.retired_keys.add(digest)
            case records.Paid():
                self.payouts.append(record)
            case records.Metered() | records.Overran():
                self.tokens.note(record)

    def code(self, name: str) -> int | None:
        """The worker who answers under this name: EXPERT for the expert's team, None for a bidder who has not bid."""
        if name in self.expert.team:
            return EXPERT
        if name not in self.members:
            raise InputError(f"Nobody in this campaign is named {name!r}. `labelsure status` lists the names.")
        return self.members[name].worker

    def current(self, spec: WorkerSpec) -> int | None:
        """The worker whom this part of campaign.toml describes, unless another runner's file has replaced them."""
        if (spec.name, spec.identity) == (self.expert.name, self.expert.identity):
            return EXPERT
        member = self.members.get(spec.name)
        return member.worker if member and member.active and member.identity == spec.identity else None

    def codes(self, name: str) -> list[int]:
        """Every worker who has answered under this name, oldest first."""
        return [EXPERT] if name in self.expert.team else self._name_to_codes.get(name, [])

    def names(self) -> list[str]:
        """A distinct name for each code, with the expert last."""
        names = [
            who.name
            if self.members[who.name].worker == code
            else f"{who.name} ({self.codes(who.name).index(code) + 1})"
            for code, who in self.workers.items()
        ]
        return [*names, self.expert.name]

    def people(self, kinds: tuple[str, ...] = PEOPLE) -> list[str]:
        team = self.expert.team if self.expert.kind in kinds else []
        return [*team, *dict.fromkeys(who.name for who in self.workers.values() if who.kind in kinds)]

    def is_person(self, name: str, kinds: tuple[str, ...] = PEOPLE) -> bool:
        """Payouts are for people."""
        who = self.expert if name in self.expert.team else self.members.get(name)
        return who is not None and who.kind in kinds

    def presence(self, worker: int) -> Presence:
        return Presence.HERE if worker == EXPERT else Presence(self.pool.presence[worker])

    def price(self, worker: int) -> int:
        return self.expert_price if worker == EXPERT else self.pool.prices[worker]

    def waiting(self, worker: int | None) -> Ints:
        """The ids of a worker's open requests."""
        if worker is None or worker not in self._worker_to_open:
            return _NONE
        ids = self._worker_to_open[worker]
        self._worker_to_open[worker] = ids[self.requests.rows.label[ids] == OPEN]
        return self._worker_to_open[worker]

    def share(self, name: str) -> Ints:
        """A person's open requests. Those of the expert are dealt round the team."""
        ids, team = self.waiting(self.code(name)), self.expert.team
        return np.compress(ids % len(team) == team.index(name), ids) if name in team else ids

    def answered(self, name: str) -> Ints:
        """The ids of the answers for which a person is paid."""
        if name in self.expert.team:
            return np.array(self._member_to_credits.get(name, []), np.int64)
        own = [code for code in self.codes(name) if self.workers[code].kind in PEOPLE]
        ids = np.concatenate([_NONE, *(self._worker_to_asked.get(code, _NONE) for code in own)])
        return np.compress(self.requests.rows.label[ids] >= SKIPPED, ids)

    def last_answered(self, name: str) -> int | None:
        """The id of a person's latest answer."""
        if name in self.expert.team:
            return next(reversed(self._member_to_credits.get(name, [])), None)
        worker = self.code(name)
        return None if worker is None or self._latest[worker] < 0 else int(self._latest[worker])

    def check_currency(self, currency: str) -> None:
        if self.payouts and self.payouts[0].currency != currency:
            raise InputError(f"Earlier payouts were in {self.payouts[0].currency}. Set currency back to it.")

    @property
    def has_had_workers(self) -> bool:
        return any(member.kind != "held" for member in self.members.values())

    @property
    def held_by_expert(self) -> int:
        rows = self.requests.rows
        return int(((rows.worker == EXPERT) & (rows.purpose == Purpose.HELD)).sum())
