"""Naive Bayes, trained on guesses. It learns the words that no labelled task has, from the tasks that use them.

A task's own guess is left out of its score, so a guess never confirms itself.
"""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.compiled import compiled
from labelsure.models.text.ngrams import Sparse


class NaiveBayes:
    def __init__(self, terms: Sparse, tasks: Ints, chances: Floats, prior: float) -> None:
        """Each task counts for its likeliest class, by that class's chance. `prior` is added to every count."""
        guesses, weights = chances.argmax(1), chances.max(1)
        self._guesses, self._weights = np.zeros(terms.shape[0], np.int32), np.zeros(terms.shape[0], np.float32)
        self._guesses[tasks], self._weights[tasks] = guesses, weights
        counts = _counts(terms.indptr, terms.indices, tasks, guesses, weights, (terms.shape[1], chances.shape[1]))
        shares = counts.sum(0) / (counts.sum() + np.float32(1e-9))
        others = (counts.sum(1) - 1).clip(0)  # the tasks with the term, less the one that is being scored
        self._found = counts + np.float32(prior)
        self._log_ratios = np.log(self._found / (np.outer(others, shares) + np.float32(prior)))

    def scores(self, tasks: Ints, terms: Sparse) -> Floats:
        """`terms` are those of the tasks. The result is [task, class]."""
        scores, rows = np.asarray(terms @ self._log_ratios), (terms.indptr, terms.indices, terms.data)
        _leave_out(scores, rows, self._guesses[tasks], self._weights[tasks], self._found)
        return scores


@compiled
def _counts(starts: Ints, terms: Ints, tasks: Ints, guesses: Ints, weights: Floats, shape: tuple[int, int]) -> Floats:
    counts = np.zeros(shape, np.float32)
    for i in range(len(tasks)):
        for t in range(starts[tasks[i]], starts[tasks[i] + 1]):
            counts[terms[t], guesses[i]] += weights[i]
    return counts


@compiled
def _leave_out(scores: Floats, rows: tuple[Ints, Ints, Floats], guesses: Ints, weights: Floats, found: Floats) -> None:
    starts, terms, values = rows
    for i in range(len(scores)):
        for t in range(starts[i], starts[i + 1] if weights[i] else 0):
            scores[i, guesses[i]] += values[t] * np.log(1 - weights[i] / found[terms[t], guesses[i]])
