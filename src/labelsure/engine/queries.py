"""Questions that other code asks about a job, so that only the engine knows how its state is stored."""

from collections.abc import Sequence

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import WITHDRAWN
from labelsure.engine.outcome import Outcome
from labelsure.engine.state import State
from labelsure.job import money
from labelsure.policies.passing import OpenRound


def settled_count(state: State) -> int:
    """How many tasks have their final label, or were skipped by the expert."""
    return int(np.count_nonzero(state.settled))


def latest_requests(state: State, count: int) -> tuple[Ints, Ints]:
    """The tasks and the workers of the last `count` requests."""
    rows, start = state.requests.rows, len(state.requests) - count
    return rows.task[start:], rows.worker[start:]


def cost_of(state: State, ids: Ints) -> int:
    """What was paid or offered for these requests, in money units."""
    return money.total(state.requests.rows.price[ids])


def spent_by_round(outcome: Outcome) -> Floats:
    """What answers had cost by the end of each round. Empty before the first answer."""
    return np.asarray(np.bincount(outcome.answers.round, outcome.answers.price).cumsum() / money.UNIT)


def tasks_not_asked(state: State, workers: Sequence[int]) -> Ints:
    """The tasks that none of these workers has answered, or still has to answer."""
    rows = state.requests.rows
    asked = rows.task[np.isin(rows.worker, workers) & (rows.label != WITHDRAWN)]
    return np.setdiff1d(np.arange(state.job.tasks, dtype=np.int32), asked)


def open_round(state: State) -> OpenRound:
    """Valid until the state changes."""

    def can_take(tasks: Ints, workers: Ints) -> Flags:
        return state.requests.fresh(tasks, workers) & state.pool.reach.allows(tasks, workers)

    return OpenRound(state.round, state.requests.rows, state.pool.units, can_take)
