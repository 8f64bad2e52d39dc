"""What the engine refuses to do for a policy."""

import numpy as np

from labelsure.arrays import Ints
from labelsure.codes import EXPERT, WITHDRAWN
from labelsure.engine.state import State
from labelsure.errors import PolicyError
from labelsure.policies import Release


def check_release(state: State, release: Release) -> None:
    tasks, labels = release.tasks, release.labels
    _require(len(tasks) == len(labels), "released tasks and labels of different lengths")
    _require(_within(tasks, state.job.tasks) and _within(labels, state.job.labels), "released an unknown task or label")
    _require(state.undecided[tasks].all() and _distinct(tasks), "released a task that was already decided")
    _require(release.strikes is None or release.strikes >= 1, "chose fewer than one strike")


def check_asks(state: State, tasks: Ints, workers: Ints) -> None:
    _require(len(tasks) == len(workers), "asked with tasks and workers of different lengths")
    expert = workers == EXPERT
    hired = workers[~expert]
    _require(_within(tasks, state.job.tasks) and _within(hired, len(state.pool)), "named an unknown task or worker")
    _require(state.undecided[tasks[expert]].all(), "gave the expert a task that was already decided")
    _require(state.pool.available[hired].all(), "asked a worker who is not available")
    _require(state.pool.reach.allows(tasks[~expert], hired).all(), "asked a worker about a task beyond their limit")
    touched = state.touched[tasks]
    earlier = state.requests.find(tasks[touched], workers[touched])
    fresh = (state.requests.rows.label[earlier[earlier >= 0]] == WITHDRAWN).all()
    _require(fresh and _distinct(state.requests.key(tasks, workers)), "asked a worker the same task twice")


def _within(codes: Ints, count: int) -> bool:
    return not len(codes) or bool(codes.min() >= 0 and codes.max() < count)


def _distinct(codes: Ints) -> bool:
    return bool(np.diff(np.sort(codes)).all())


def _require(holds: bool | np.bool_, deed: str) -> None:
    if not holds:
        raise PolicyError(f"The policy {deed}. This is a fault in the policy; the answers bought so far are kept.")
