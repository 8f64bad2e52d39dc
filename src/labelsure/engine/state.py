"""A campaign's state: the sum of its events. It checks nothing and decides nothing."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.assurance import audit
from labelsure.codes import EXPERT, OPEN, SKIPPED, UNASKED, WITHDRAWN, Purpose, Settled
from labelsure.engine import events
from labelsure.engine.pool import Pool
from labelsure.engine.requests import Requests, span
from labelsure.job import money
from labelsure.job.content import Content
from labelsure.job.target import Target
from labelsure.policies.view import AnswerLog


@dataclass(frozen=True)
class Job:
    """What never changes in a campaign. Without `audited`, releases are final at once and nothing is promised."""

    tasks: int
    labels: int
    target: Target
    slow_expert: bool = False
    audited: bool = True
    weights: Ints | None = field(default=None, compare=False)  # per task: its identical rows; None if each has one
    content: Content | None = field(default=None, compare=False)  # no part of the promise, so it may be replaced

    @cached_property
    def rows(self) -> int:
        """What the promise counts."""
        return self.tasks if self.weights is None else int(self.weights.sum())

    def count_rows(self, tasks: Flags) -> int:
        return int(np.count_nonzero(tasks) if self.weights is None else self.weights[tasks].sum())

    @property
    def allowed(self) -> int:
        return self.target.allowed(self.rows)


class AuditSoFar(NamedTuple):
    """What another engine needs, besides the answers, to go on with an audit."""

    secret: bytes
    plan: audit.Plan | None  # None before the first release
    round: int
    tasks: Ints  # in the order of release
    labels: Ints
    risks: Floats
    read_content: bool
    audits: Ints  # positions among those

    @classmethod
    def of(cls, state: "State") -> "AuditSoFar":
        labels, risks = state.frozen[state.releases], state.risks[state.releases]
        return cls(
            state.secret, state.plan, state.round, state.releases, labels, risks, state.read_content, state.audits
        )


class State:
    def __init__(self, job: Job, expert_price: int, secret: bytes) -> None:
        self.job = job
        self.secret = secret
        self.expert_price = expert_price
        self.pool = Pool(job.tasks)
        self.requests = Requests()
        self.round = 0
        self.sheets = 0  # rounds in which the expert was asked
        self.open = 0  # requests not yet answered
        self.spent = 0
        self.reserved = 0  # for the open requests
        self.charges: Counter[int] = Counter()  # per request: what its failed calls cost, which `spent` includes
        self.locked = 0  # the answers to requests with a lower id can no longer be corrected
        self.forecast: events.Forecast | None = None
        self.remark: str | None = None
        self.warning: str | None = None

        self.touched: Flags = np.zeros(job.tasks, bool)
        self.undecided: Flags = np.ones(job.tasks, bool)
        self.expert_labels: Ints = np.full(job.tasks, UNASKED, np.int32)
        self.frozen: Ints = np.full(job.tasks, UNASKED, np.int32)  # per task: the label it was released with
        self.risks: Floats = np.full(job.tasks, np.nan, np.float32)  # and its chance of being wrong, by the policy

        self.plan: audit.Plan | None = None
        self.releases: Ints = np.empty(0, np.int32)  # tasks, in the order of release
        self.audits: Ints = np.empty(0, np.int64)  # positions in `releases`
        self._first_looks: Ints = np.empty(0, np.int8)  # per release: the first look that audits it
        self.read_content = False  # whether any release went by the tasks' content

    def apply(self, event: events.Event) -> None:
        match event:
            case events.Joined():
                self.pool.add(event)
            case events.Priced(worker, price) if worker == EXPERT:
                self.expert_price = price
            case events.Priced(worker, price):
                self.pool.set_price(worker, price)
            case events.Moved(worker, presence):
                self.pool.move(worker, presence)
            case events.Held(tasks, workers, labels, confidences):
                self.requests.append(tasks, workers, labels, confidences, 0, Purpose.HELD, self.round)
                self._note(tasks, workers, labels)
            case events.Requested(number, tasks, workers, prices, purposes):
                self.locked = len(self.requests) if number > self.round else self.locked
                self.requests.append(tasks, workers, OPEN, np.nan, prices, purposes, number)
                self._note(tasks, workers, np.broadcast_to(OPEN, len(tasks)))
                self.round = number
                self.sheets += bool((workers == EXPERT).any())
                self.open += len(tasks)
                self.reserved += money.total(prices)
            case events.Answered(ids, labels, confidences, costs):
                rows, at = self.requests.rows, span(ids)
                self._close(at, labels)
                rows.confidence[at], rows.price[at] = confidences, costs
                self.spent += money.total(costs)
            case events.Corrected(ids, labels):
                self._label(ids, labels)
            case events.Locked():
                self.locked = len(self.requests)
            case events.Repriced(ids, prices):
                self.reserved += money.total(prices) - money.total(self.requests.rows.price[ids])
                self.requests.rows.price[ids] = prices
            case events.Charged(ids, costs):
                for request, cost in zip(ids.tolist(), costs.tolist(), strict=True):
                    self.charges[request] += cost
                self.spent += money.total(costs)
            case events.Withdrawn(ids):
                self._close(ids, np.full(len(ids), WITHDRAWN))
            case events.Planned(strikes, rate):
                self.plan = audit.Plan((*(self.plan.looks if self.plan else ()), audit.Look(strikes, rate)))
            case events.Looked(look) if self.plan:
                self.plan = replace(self.plan, current=look)
                self.audits = np.flatnonzero(self._first_looks <= look)
            case events.Released(tasks, labels, risks, read_content):
                self._release(tasks, labels)
                self.risks[tasks] = np.nan if risks is None else risks
                self.read_content |= read_content
            case events.Forecast():
                self.forecast = event
            case events.Remarked(text):
                self.remark = text
            case events.Warned(warning):
                self.warning = warning

    @property
    def standing(self) -> audit.Standing:
        if self.plan is None:
            return audit.Standing(0, len(self.releases), None)
        tasks, first_looks = self.releases[self.audits], self._first_looks[self.audits]
        return self.plan.standing(
            len(self.releases), self.audits, first_looks, self.frozen[tasks], self.expert_labels[tasks]
        )

    @property
    def message(self) -> str | None:
        """What the policy has to say now."""
        return self.warning if self.warning and not self.settled.all() else self.remark

    @property
    def struck_out(self) -> bool:
        """Whether the last strike is made, so that only the expert may label the rest, or check a later look."""
        return self.standing.void_from is not None

    @property
    def out_of_looks(self) -> bool:
        return self.plan is not None and not self.plan.later and self.struck_out

    @property
    def has_work_for_workers(self) -> bool:
        return bool(self.undecided.any()) and not self.struck_out

    @property
    def available_workers(self) -> int:
        return int(self.pool.available.sum())

    @property
    def unlabelled(self) -> int:
        """The rows that the expert skipped."""
        return self.job.count_rows(self.expert_labels == SKIPPED)

    @property
    def settled(self) -> Flags:
        """Per task: whether it has its final label."""
        settled = self.expert_labels >= SKIPPED
        settled[self.releases[: self.standing.final]] = True
        return settled

    def delivered(self) -> tuple[Ints, Ints]:
        """For each task, a `Settled`, and its label: SKIPPED by the expert, or UNASKED if it is not settled."""
        final = self.standing.final
        settled = np.full(self.job.tasks, Settled.NOT_YET, np.int8)
        settled[self.releases[:final]] = Settled.RELEASED
        settled[self.expert_labels >= SKIPPED] = Settled.EXPERT
        audited = self.releases[self.audits[self.audits < final]]
        settled[audited[self.expert_labels[audited] >= SKIPPED]] = Settled.AUDITED
        labels = np.where(settled == Settled.RELEASED, self.frozen, self.expert_labels)
        labels[settled == Settled.NOT_YET] = UNASKED
        return settled, labels

    @property
    def failed_calls(self) -> AnswerLog:
        """The requests that were charged for calls with no answer, with that charge as their price."""
        ids, costs = np.array(list(self.charges.items()), np.int64).reshape(-1, 2).T
        return AnswerLog._make(column[ids] for column in self.requests.rows)._replace(price=costs)

    def _note(self, tasks: Ints, workers: Ints, labels: Ints) -> None:
        self.touched.put(tasks, True)
        expert = np.flatnonzero(workers == EXPERT)
        self.undecided[tasks[expert]] = False
        self.expert_labels[tasks[expert]] = labels[expert]

    def _close(self, at: Ints | slice, labels: Ints) -> None:
        self.open -= len(labels)
        self.reserved -= money.total(self.requests.rows.price[at])
        self._label(at, labels)

    def _label(self, at: Ints | slice, labels: Ints) -> None:
        rows = self.requests.rows
        rows.label[at] = labels
        expert = np.flatnonzero(rows.worker[at] == EXPERT)
        self.expert_labels[rows.task[at][expert]] = labels[expert]

    def _release(self, tasks: Ints, labels: Ints) -> None:
        start, self.locked = len(self.releases), len(self.requests)
        self.releases = np.concatenate([self.releases, tasks], dtype=np.int32)
        self.frozen[tasks] = labels
        self.undecided[tasks] = False
        if self.plan is not None:
            rows = np.ones(len(tasks), np.int8) if self.job.weights is None else self.job.weights[tasks]
            first_looks = self.plan.first_looks(self.secret, start, rows)
            self._first_looks = np.concatenate([self._first_looks, first_looks])
            self.audits = np.concatenate([self.audits, start + np.flatnonzero(first_looks <= self.plan.current)])
