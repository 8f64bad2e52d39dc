"""What answers say about tasks and workers. Pure mathematics on integer codes."""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.models.dawid_skene import dawid_skene
from labelsure.models.difficulty import DifficultyModel
from labelsure.models.votes import Consensus, Votes, majority_vote

__all__ = ["Consensus", "DifficultyModel", "Votes", "dawid_skene", "estimate_accuracies", "majority_vote"]


def estimate_accuracies(task: Ints, worker: Ints, label: Ints, shape: tuple[int, int, int]) -> Floats:
    """Each worker's chance of agreeing with the expert, or NaN without answers. Rows are oldest first."""
    model = DifficultyModel(*shape)
    model.learn(task, worker, label, np.full(len(task), np.nan), np.random.default_rng(0).permutation(shape[0]))
    return np.where(model.index.levels[:-1].any(1), model.accuracies, np.nan)
