"""Dawid and Skene's model (1979): a confusion matrix per worker, fitted by expectation-maximization.

Only the cells that some task can touch are kept, so memory follows the answers and not workers times classes squared.
Each row is shrunk toward the worker's overall accuracy, which keeps a worker with few answers from looking perfect,
and keeps workers who err together from pulling the classes toward their shared mistake.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.compiled import compiled
from labelsure.models.votes import CandidateLabels, Consensus, Votes

_CANDIDATES = 8
_PRIOR_WEIGHT = 1.0  # in answers
_PRIOR_PER_ROOT = 3.0  # and in answers for each unit of the square root of a row's own, as its sampling error grows


class _Cells(NamedTuple):
    """The pair of vote i and candidate c has the place `offset[i] + slot[c]`, and that place the cell `of_place`."""

    offset: Ints
    slot: Ints
    of_place: Ints
    key: Ints  # of each cell: (worker * labels + answer) * labels + true class

    @classmethod
    def of(cls, votes: Votes, candidates: CandidateLabels) -> "_Cells":
        first = (votes.worker.astype(np.int64) * votes.labels + votes.label) * votes.labels
        size, widths = votes.workers * votes.labels**2, np.diff(candidates.starts)
        if size <= np.dot(np.diff(votes.starts), widths):  # whole matrices, where they are smaller than the pairs
            return cls(first, candidates.label, np.arange(size), np.arange(size))
        offset, slot = _runs(widths[votes.task])
        true = candidates.label[np.repeat(candidates.starts[votes.task], widths[votes.task]) + slot]
        key, of_place = np.unique(np.repeat(first, widths[votes.task]) + true, return_inverse=True)
        return cls(offset, _runs(widths)[1], of_place, key)


def dawid_skene(votes: Votes, iterations: int = 50, tolerance: float = 1e-4) -> Consensus:
    """Stops early once an iteration moves the tasks' class chances by less than `tolerance` on average."""
    candidates = CandidateLabels.of(votes, _CANDIDATES)
    if np.diff(votes.starts).max(initial=0) < 2:  # no two answers meet, so nothing says how far to trust one
        return Consensus.of(votes, candidates, candidates.share)._replace(
            confidences=np.full(len(votes.starts) - 1, np.nan)
        )
    if votes.labels < 2:
        return Consensus.of(votes, candidates, candidates.share)
    cells, labels, chances = _Cells.of(votes, candidates), votes.labels, candidates.share.copy()
    worker, said, true = np.unravel_index(cells.key, (votes.workers, labels, labels))
    row, right = np.unique(worker * labels + true, return_inverse=True)[1], said == true

    def sweep(prior: Floats, confusion: Floats, update: bool) -> tuple[Floats, Floats, float]:
        counts, classes, moved = _sweep(
            votes.starts, candidates, cells, prior, confusion[cells.of_place], chances, update
        )
        return np.asarray(np.bincount(cells.of_place, counts), float), classes, moved

    counts, classes, _ = sweep(np.ones(labels), np.ones(len(row)), False)
    for _ in range(iterations):
        hits, answers = np.bincount(worker, counts * right), np.bincount(worker, counts)
        usual = (hits.sum() + 1) / (answers.sum() + 2)
        accuracy = ((hits + _PRIOR_WEIGHT * usual) / (answers + _PRIOR_WEIGHT))[worker]
        plain = np.where(right, accuracy, (1 - accuracy) / (labels - 1))
        total = np.bincount(row, counts)[row]
        shrinkage = _PRIOR_WEIGHT + _PRIOR_PER_ROOT * np.sqrt(total)
        prior = classes + 1
        counts, classes, moved = sweep(prior, (counts + shrinkage * plain) / (total + shrinkage), True)
        if moved < tolerance * (len(votes.starts) - 1):
            break
    return Consensus.of(votes, candidates, chances, prior)


def _runs(lengths: Ints) -> tuple[Ints, Ints]:
    """For runs of these lengths, end to end: where each starts, and each item's place within its run."""
    starts = lengths.cumsum() - lengths
    return starts, (np.arange(lengths.sum()) - np.repeat(starts, lengths)).astype(np.int32)


@compiled
def _sweep(
    starts: Ints,
    candidates: CandidateLabels,
    cells: _Cells,
    prior: Floats,
    chance: Floats,
    chances: Floats,
    update: bool,
) -> tuple[Floats, Floats, float]:
    """Update each task's class chances in place, and count the places and classes under them, in one pass.

    Indices are unsigned, which spares Numba's test for negative ones.
    """
    counts, classes, odds, moved = np.zeros(len(chance)), np.zeros(len(prior)), np.empty(_CANDIDATES), 0.0
    offset, slot, label, u = cells.offset, cells.slot, candidates.label, np.uint64
    for task in range(len(starts) - 1):
        first, last = u(candidates.starts[task]), u(candidates.starts[task + 1])
        begin, end = u(starts[task]), u(starts[task + 1])
        if update:
            done, scale = begin, 1.0
            while done < end:  # in steps short enough that the products cannot underflow
                stop, total = min(done + u(16), end), 0.0
                for c in range(first, last):
                    product = prior[u(label[c])] if done == begin else odds[c - first] * scale + 1e-100
                    own = u(slot[c])
                    for i in range(done, stop):
                        product *= chance[u(offset[i]) + own]
                    odds[c - first] = product
                    total += product
                done, scale = stop, 1 / total
        for c in range(first, last):
            new, own = odds[c - first] * scale if update else chances[c], u(slot[c])
            moved += abs(new - chances[c])
            chances[c] = new
            classes[u(label[c])] += new
            if end - begin > 1:  # a lone answer would only confirm itself
                for i in range(begin, end):
                    counts[u(offset[i]) + own] += new
    return counts, classes, moved
