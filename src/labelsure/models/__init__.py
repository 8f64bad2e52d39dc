"""What answers say about tasks and workers. Pure mathematics on integer codes."""

from labelsure.models.dawid_skene import dawid_skene
from labelsure.models.difficulty import DifficultyModel
from labelsure.models.estimates import Estimates
from labelsure.models.votes import Consensus, Votes, majority_vote

__all__ = ["Consensus", "DifficultyModel", "Estimates", "Votes", "dawid_skene", "majority_vote"]
