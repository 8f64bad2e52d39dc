"""All that a policy may know: what was paid for, and prices. No coin and no bid can be reached from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.assurance.audit import Plan, Standing
from labelsure.job.content import Content
from labelsure.job.target import Target


class AnswerLog(NamedTuple):
    """One row per request, oldest first. A policy sees no open request, and a row that it has seen never changes."""

    task: Ints
    worker: Ints  # or EXPERT
    label: Ints  # or SKIPPED, WITHDRAWN, OPEN
    confidence: Floats  # NaN if none was given
    price: Ints  # in money units: what was paid, or what was offered if no answer came
    purpose: Ints
    round: Ints


class Reach:
    """Which workers can take which tasks, in memory that follows the number of limits."""

    def __init__(self, tasks: int, worker_to_tasks: Sequence[Ints | None]) -> None:
        self._tasks = tasks
        self._limits = [(worker, own) for worker, own in enumerate(worker_to_tasks) if own is not None]
        self.unlimited: Flags = np.array([own is None for own in worker_to_tasks], bool)

    @cached_property
    def _keys(self) -> Ints:
        keys = [own.astype(np.int64) * len(self.unlimited) + worker for worker, own in self._limits]
        return np.sort(np.concatenate([np.empty(0, np.int64), *keys]))

    @cached_property
    def by_task(self) -> tuple[Ints, Ints]:
        """`(starts, workers)`: the limited workers who can take task t are `workers[starts[t]:starts[t + 1]]`."""
        tasks, workers = np.divmod(self._keys, max(1, len(self.unlimited)))
        return np.searchsorted(tasks, np.arange(self._tasks + 1)), workers.astype(np.int32)

    def allows(self, tasks: Ints, workers: Ints) -> Flags:
        allowed = self.unlimited[workers]
        if len(self._keys):
            keys = tasks[~allowed].astype(np.int64) * len(self.unlimited) + workers[~allowed]
            allowed[~allowed] = self._keys[np.searchsorted(self._keys, keys, side="right") - 1] == keys
        return allowed


@dataclass(frozen=True)
class View:
    """A campaign at a moment when no request is open. The arrays are read-only, and prices are plain amounts."""

    tasks: int
    labels: int
    weights: Ints | None  # per task: the identical rows that it stands for; None if each has one
    content: Content | None  # None if there is nothing to learn from
    target: Target
    allowed: int  # wrong rows
    seed: int  # the same for the whole campaign, so a restarted policy can shuffle the tasks as before
    round: int  # how many batches were asked so far

    prices: Floats
    available: Flags
    reach: Reach
    slow: Flags  # people, for whom every round is a round trip
    bidders: Flags  # those whose price a policy may lower
    wage_floor: float
    expert_price: float
    slow_expert: bool  # a person, or one whose sheets are capped
    sheets_left: float  # rounds for the expert; on the last, an audited job gives them all that is not settled
    budget_left: float

    answers: AnswerLog
    expert_labels: Ints  # per task: a label, SKIPPED or UNASKED
    undecided: Flags  # per task: neither released nor given to the expert

    plan: Plan | None  # None before the first release, and when there is no audit
    standing: Standing
    releases: Ints  # tasks, in the order of release
    frozen: Ints  # per task: the label that it was released with, or UNASKED

    @property
    def strikes(self) -> int:
        return self.standing.strikes

    @property
    def released(self) -> int:
        return len(self.releases)

    @property
    def workers(self) -> int:
        return len(self.prices)
