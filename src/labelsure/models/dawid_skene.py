"""Dawid and Skene's model (1979): a confusion matrix per worker, fitted by expectation-maximization.

Only the cells that some task can touch are kept, so memory follows the answers and not workers times classes squared.
Each row is pulled toward the worker's overall accuracy, which keeps a worker with few answers from looking perfect.
"""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.compiled import compiled
from labelsure.models.votes import Candidates, Consensus, Votes

_CANDIDATES = 8
_PULL = 1.0  # in answers


def dawid_skene(votes: Votes, iterations: int = 50, tolerance: float = 1e-4) -> Consensus:
    """Stops early once an iteration moves the tasks' class chances by less than `tolerance` on average."""
    candidates = Candidates.of(votes, _CANDIDATES)
    if votes.labels < 2 or not len(votes.label):
        return Consensus.of(votes, candidates, candidates.share)
    cells, (row, said) = _cells(votes, candidates)
    rows, row_of_cell = np.unique(row, return_inverse=True)
    worker, right = row // votes.labels, row % votes.labels == said

    chances, prior, confusion = candidates.share.copy(), np.ones(votes.labels), np.ones(len(row))
    counts, classes, _ = _sweep(votes.starts, candidates, cells, prior, confusion, chances, False)
    for _ in range(iterations):
        hits, answers = np.bincount(worker, counts * right), np.bincount(worker, counts)
        usual = (hits.sum() + 1) / (answers.sum() + 2)
        accuracy = ((hits + _PULL * usual) / (answers + _PULL))[worker]
        plain = np.where(right, accuracy, (1 - accuracy) / (votes.labels - 1))
        confusion = (counts + _PULL * plain) / (np.bincount(row_of_cell, counts, len(rows)) + _PULL)[row_of_cell]
        counts, classes, moved = _sweep(votes.starts, candidates, cells, classes + 1, confusion, chances, True)
        if moved < tolerance * (len(votes.starts) - 1):
            break
    return Consensus.of(votes, candidates, chances)


def _cells(votes: Votes, candidates: Candidates) -> tuple[Ints, tuple[Ints, Ints]]:
    """The cell of each pair of a vote and a candidate class; and each cell's row (worker and class) and answer."""
    size = votes.workers * votes.labels**2
    pairs = np.dot(np.diff(votes.starts), np.diff(candidates.starts))
    cells: Ints = np.empty(pairs, np.int32 if size < 2**31 else np.int64)
    _fill(votes, candidates, cells)
    if size <= len(cells):
        return cells, np.divmod(np.arange(size), votes.labels)
    used, cells = np.unique(cells, return_inverse=True)
    return cells.astype(np.int32), np.divmod(used, votes.labels)


@compiled
def _fill(votes: Votes, candidates: Candidates, cells: Ints) -> None:
    place = 0
    for task in range(len(votes.starts) - 1):
        for i in range(votes.starts[task], votes.starts[task + 1]):
            for c in range(candidates.starts[task], candidates.starts[task + 1]):
                cells[place] = (votes.worker[i] * votes.labels + candidates.label[c]) * votes.labels + votes.label[i]
                place += 1


@compiled
def _sweep(
    starts: Ints, candidates: Candidates, cells: Ints, prior: Floats, confusion: Floats, chances: Floats, update: bool
) -> tuple[Floats, Floats, float]:
    """Update each task's class chances in place, and count the cells and classes under them, in one pass."""
    counts, classes, odds = np.zeros(len(confusion)), np.zeros(len(prior)), np.empty(_CANDIDATES)
    place, moved = 0, 0.0
    for task in range(len(starts) - 1):
        first, votes = candidates.starts[task], starts[task + 1] - starts[task]
        width = candidates.starts[task + 1] - first
        if update:
            for c in range(width):
                odds[c] = prior[candidates.label[first + c]]
            for i in range(votes):
                for c in range(width):
                    odds[c] *= confusion[np.uint32(cells[place + i * width + c])]
                if i % 16 == 15 or i == votes - 1:  # often enough that the products cannot underflow
                    total = 0.0
                    for c in range(width):
                        total += odds[c]
                    for c in range(width):
                        odds[c] = odds[c] / total + 1e-100
            for c in range(width):
                moved += abs(odds[c] - chances[first + c])
                chances[first + c] = odds[c]
        for c in range(width):
            odds[c] = chances[first + c]
            classes[candidates.label[first + c]] += odds[c]
        for _ in range(votes):
            for c in range(width):
                counts[np.uint32(cells[place + c])] += odds[c]
            place += width
    return counts, classes, moved
