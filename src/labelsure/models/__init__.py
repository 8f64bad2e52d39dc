"""What answers say about tasks and workers. Pure mathematics on integer codes."""

from labelsure.arrays import Floats, Ints
from labelsure.models.dawid_skene import dawid_skene
from labelsure.models.votes import Consensus, Votes, majority_vote

__all__ = ["Consensus", "Votes", "dawid_skene", "estimate_accuracies", "majority_vote"]


def estimate_accuracies(task: Ints, worker: Ints, label: Ints, shape: tuple[int, int, int]) -> Floats:
    """Each worker's chance of agreeing with the expert, or NaN without answers."""
    return dawid_skene(Votes.of(task, worker, label, shape)).accuracies
