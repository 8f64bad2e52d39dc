"""The tasks that the difficulty model is fitted to, and how much each counts.

Workers who copy each other look accurate on unlabelled tasks, so those are weighed down until they cannot swamp the
expert's labels. But the expert sees a biased choice of tasks, picked by their answers. So a labelled task counts in
full only for what came after that choice: its earlier answers are added once more, with negative weight.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.models.cards import CardIndex, Cards

_TASKS = 8000  # of each kind; more add time and little else
_TASKS_PER_WORKER = 30
_UNLABELLED_PER_LABEL = 8.0
_CROWD = 12  # workers; with more, unlabelled tasks mostly confirm the guesses about each
_UNLABELLED_INFORMATION = 0.06  # how far agreement alone may make us sure of a worker


class Sample(NamedTuple):
    cards: Cards
    weights: Floats  # [task, use], as `inference.pull` takes them

    @classmethod
    def of(cls, index: CardIndex, shuffled: Ints) -> "Sample":
        """`shuffled` are all the tasks, in an order that does not depend on their answers."""
        workers = len(index.skips) - 1
        most = max(_TASKS, _TASKS_PER_WORKER * workers)
        answered = _first(index, shuffled, most)
        checked = index.checked[:: len(index.checked) // most + 1]
        worth = _UNLABELLED_PER_LABEL * (len(checked) + workers) / max(1, workers / _CROWD)
        weight = min(1.0, worth / max(1, len(answered)))

        plain = answered[~np.isin(answered, checked)]
        _, first, count = np.unique(index.pattern[plain], return_index=True, return_counts=True)
        parts = index.cards(plain[first]), index.cards(checked), index.cards(checked, before_expert=True)
        unlabelled = np.outer(weight * count, [1, 1, _UNLABELLED_INFORMATION])
        weights = (
            unlabelled,
            np.ones((len(checked), 3)),
            np.outer(weight * np.isin(checked, answered) - 1, [1, 0, 0]),
        )
        starts = np.concatenate([[0], *(np.diff(part.starts) for part in parts)]).cumsum()
        columns = (np.concatenate(column) for column in list(zip(*parts, strict=True))[1:])
        return cls(Cards(starts, *columns), np.concatenate(weights))


def _first(index: CardIndex, shuffled: Ints, count: int) -> Ints:
    answered = shuffled[: 2 * count][index.votes[shuffled[: 2 * count]] > 0]
    return (answered if len(answered) >= count else shuffled[index.votes[shuffled] > 0])[:count]
