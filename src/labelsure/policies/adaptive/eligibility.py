"""Who could still be asked about each task."""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.compiled import compiled
from labelsure.models.answer_index import TaskAnswers
from labelsure.policies.view import View


class EligibleWorkers(NamedTuple):
    """Task i's are `workers[starts[i]:starts[i + 1]]`."""

    starts: Ints
    workers: Ints

    @classmethod
    def of(cls, view: View, tasks: Ints, answers: TaskAnswers, unlimited: Ints) -> "EligibleWorkers":
        """The `unlimited` workers and each task's limited ones, less the absent and those in `answers`."""
        asked = answers.starts, answers.worker
        return cls(*_list(tasks.astype(np.int64), asked, unlimited, view.reach.by_task, view.available))

    @property
    def owners(self) -> Ints:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def where(self, keep: Flags) -> "EligibleWorkers":
        return EligibleWorkers(np.append(0, keep.cumsum())[self.starts], self.workers[keep])

    def undominated(self, prices: Floats, accuracies: Floats) -> "EligibleWorkers":
        """Drop a worker if the task has another who is as cheap and more accurate."""
        owners = self.owners
        order = np.lexsort((-accuracies[self.workers], prices[self.workers], owners))
        merit = owners[order] + accuracies[self.workers[order]]  # every task ranks above the one before
        keep = np.empty(len(order), bool)
        keep[order] = merit > np.append(-1, np.maximum.accumulate(merit)[:-1])
        return self.where(keep)


@compiled
def _list(
    tasks: Ints, asked: tuple[Ints, Ints], unlimited: Ints, limited: tuple[Ints, Ints], available: Flags
) -> tuple[Ints, Ints]:
    size = len(tasks) * len(unlimited)
    for task in tasks:
        size += limited[0][task + 1] - limited[0][task]
    starts, workers = np.zeros(len(tasks) + 1, np.int64), np.empty(size, np.int32)
    asked_on, size = np.zeros(len(available) + 1, np.int64), 0
    for i in range(len(tasks)):
        for j in range(asked[0][i], asked[0][i + 1]):
            asked_on[asked[1][j]] = i + 1
        for j in range(-len(unlimited), limited[0][tasks[i] + 1] - limited[0][tasks[i]]):
            worker = unlimited[j] if j < 0 else limited[1][limited[0][tasks[i]] + j]
            if available[worker] and asked_on[worker] != i + 1:
                workers[size] = worker
                size += 1
        starts[i + 1] = size
    return starts, workers[:size]
