"""Drawing workers at random from those who can take a task."""

import numpy as np

from labelsure.arrays import Flags, Ints
from labelsure.codes import EXPERT, WITHDRAWN
from labelsure.compiled import compiled
from labelsure.models.grouping import group
from labelsure.policies.view import View


def random_workers(view: View, tasks: Ints, counts: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Pair each task with up to its count of available workers who have not answered it."""
    answers = view.answers
    asked = (answers.worker != EXPERT) & (answers.label != WITHDRAWN)
    starts, rows = group(np.where(asked, answers.task, -1), view.tasks)
    counts = counts.clip(0)
    workers = _draw(
        tasks,
        counts,
        rng.random(counts.sum()),
        np.flatnonzero(view.reach.unlimited & view.available),
        view.reach.by_task,
        (starts, answers.worker[rows]),
        view.available.copy(),
    )
    return np.repeat(tasks, counts)[workers >= 0], workers[workers >= 0]


@compiled
def _draw(
    tasks: Ints,
    counts: Ints,
    luck: np.ndarray,
    unlimited: Ints,
    limited: tuple[Ints, Ints],
    asked: tuple[Ints, Ints],
    free: Flags,
) -> Ints:
    drawn, place = np.full(len(luck), -1, np.int32), 0
    for i in range(len(tasks)):
        task, first = tasks[i], place
        own = limited[1][limited[0][task] : limited[0][task + 1]]
        size = len(unlimited) + len(own)
        for _ in range(counts[i]):
            for step in range(size):  # from a random place, on to the next worker who is free
                k = (int(luck[place] * size) + step) % size
                worker = unlimited[k] if k < len(unlimited) else own[k - len(unlimited)]
                taken = not free[worker]
                for j in range(asked[0][task], asked[0][task + 1]):
                    taken |= asked[1][j] == worker
                for j in range(first, place):
                    taken |= drawn[j] == worker
                if not taken:
                    drawn[place] = worker
                    break
            place += 1
    return drawn
