"""Putting the text model's chances into the look-ahead, which knows only the model of the workers.

The content is treated as evidence about the expert's label: a factor on each label, such that the two models agree on
the task as it stands. Further answers are then weighed against that evidence.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from labelsure.arrays import Floats, Ints
from labelsure.models import DifficultyModel
from labelsure.policies.adaptive.lookahead import TextEvidence

if TYPE_CHECKING:
    from labelsure.models.text.model import TextModel

_STEPS = 8  # per unit of log-odds; tasks whose risks are within one step share a route
_LEAST = 1e-5  # chance


def hashes(text: "TextModel", tasks: Ints, with_second: bool) -> NDArray[np.uint64]:
    """Equal for tasks with the same best label and about the same risk, and `with_second` the same second label."""
    labels, chances = text.likeliest(tasks)
    sure = chances[:, 0].clip(_LEAST, 1 - _LEAST)
    steps = (_STEPS * np.log(sure / (1 - sure) / _LEAST)).astype(np.int64)
    keys = (
        labels[:, 0].astype(np.int64) << 36 | labels[:, 1] * with_second << 10 | steps << 1 | text.features.blank[tasks]
    )
    return np.asarray(keys.astype(np.uint64) * np.uint64(0xD6E8FEB86659FD93))


def combined(text: "TextModel", workers: DifficultyModel, tasks: Ints, chances: Floats) -> tuple[Floats, TextEvidence]:
    """`chances` are those of each slot from the answers alone. Returns those with the content, and the evidence."""
    (labels, kept), index, rows = text.likeliest(tasks), workers.index, np.arange(len(tasks))
    slots, kept = index.slots_of(tasks, labels), kept.clip(_LEAST)
    rest = (1 - kept.sum(1, keepdims=True)).clip(_LEAST) / max(1, index.slots - kept.shape[1])
    together = np.repeat(np.minimum(rest, kept[:, -1:]), index.slots, 1).astype(float)
    together[rows[:, None], slots] = kept
    factors, best = together / together.sum(1, keepdims=True) / chances, slots[:, 0].astype(np.int64)
    supported = np.where((factors[rows, best] > 1) & ~text.features.blank[tasks], best, -1)
    return together, TextEvidence(factors, workers.expert_likelihood(factors), supported)
