"""Questions that other code asks about a job, so that only the engine knows how its state is stored."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import EXPERT, SKIPPED, WITHDRAWN, Purpose
from labelsure.engine.outcome import Outcome
from labelsure.engine.state import State
from labelsure.job import money
from labelsure.policies.passing import OpenRound
from labelsure.policies.view import AnswerLog


def settled_count(state: State) -> int:
    """How many tasks have their final label, or were skipped by the expert."""
    return int(np.count_nonzero(state.settled))


def latest_requests(state: State, count: int) -> tuple[Ints, Ints]:
    """The tasks and the workers of the last `count` requests."""
    rows, start = state.requests.rows, len(state.requests) - count
    return rows.task[start:], rows.worker[start:]


class Usage(NamedTuple):
    """Per worker, with the expert last."""

    bought: Ints
    held: Ints
    costs: Floats  # failed calls included


def usage(answers: AnswerLog, failed_calls: AnswerLog, workers: int) -> Usage:
    def by_worker(codes: Ints, amounts: Ints | None = None) -> Any:
        return np.roll(np.bincount(codes - EXPERT, amounts, workers + 1), EXPERT)

    given = answers.label >= SKIPPED
    held = by_worker(answers.worker[answers.purpose == Purpose.HELD.value])
    costs = by_worker(answers.worker, answers.price * given) + by_worker(failed_calls.worker, failed_calls.price)
    return Usage(by_worker(answers.worker[given]) - held, held, costs / money.UNIT)


def usage_so_far(state: State) -> Usage:
    return usage(state.requests.rows, state.failed_calls, len(state.pool))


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
