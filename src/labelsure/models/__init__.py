"""What answers say about tasks and workers. Pure mathematics on integer codes."""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT
from labelsure.models.dawid_skene import dawid_skene
from labelsure.models.difficulty import DifficultyModel
from labelsure.models.votes import Consensus, Votes, majority_vote

__all__ = ["Consensus", "DifficultyModel", "Votes", "dawid_skene", "estimate_accuracies", "majority_vote"]


def estimate_accuracies(task: Ints, worker: Ints, label: Ints, shape: tuple[int, int, int]) -> Floats:
    """Each worker's chance of agreeing with the expert, or NaN without answers. Rows are oldest first.

    If the expert has labelled nothing, it is the chance of agreeing with the consensus.
    """
    if not ((worker == EXPERT) & (label >= 0)).any():
        return dawid_skene(Votes.of(task, worker, label, shape)).accuracies
    model = DifficultyModel(*shape)
    model.learn(task, worker, label, np.full(len(task), np.nan), np.random.default_rng(0).permutation(shape[0]))
    return np.where(model.index.levels[:-1].any(1), model.accuracies, np.nan)
