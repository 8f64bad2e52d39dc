"""Naive Bayes, trained on guesses. It learns the words that no labelled task has, from the tasks that use them.

A task's own guess is left out of its score, so a guess never confirms itself.
"""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.compiled import compiled
from labelsure.models.text.ranking import highest
from labelsure.models.text.sparse_rows import Arrays, Sparse, arrays, product


class NaiveBayes:
    def __init__(self, terms: Sparse, tasks: Ints, chances: Floats, prior: float) -> None:
        """Each task counts for its likeliest class, by that class's chance. `prior` is added to every count."""
        best, sure = highest(chances, 1)
        guesses, weights = best[:, 0], sure[:, 0]
        rows, self._terms, labels = arrays(terms), terms, chances.shape[1]
        found = _counts(rows, tasks, guesses, weights, (terms.shape[1], labels))
        self.shares: Floats = np.bincount(guesses, minlength=labels).astype(np.float32) / max(1, len(guesses))
        totals = np.einsum("tc->c", found)
        others = (np.einsum("tc->t", found) - 1).clip(0)  # the tasks with the term, less the one that is being scored
        expected = np.outer(others, totals / (totals.sum() + np.float32(1e-9))) + np.float32(prior)
        found += np.float32(prior)
        self._log_ratios = np.log(found / expected)
        self._guesses, self._own = np.zeros(terms.shape[0], np.int32), np.zeros(terms.shape[0], np.float32)
        self._guesses[tasks], self._own[tasks] = guesses, _own_parts(rows, tasks, guesses, weights, found)

    def scores(self, tasks: Ints) -> Floats:
        """As [task, class]."""
        scores = product(self._terms, tasks, self._log_ratios)
        scores[np.arange(len(tasks)), self._guesses[tasks]] -= self._own[tasks]
        return scores


@compiled
def _counts(rows: Arrays, tasks: Ints, guesses: Ints, weights: Floats, shape: tuple[int, int]) -> Floats:
    (starts, terms, _), counts = rows, np.zeros(shape, np.float32)
    for i in range(len(tasks)):
        guess, weight = np.uint32(guesses[i]), weights[i]
        for term in terms[starts[tasks[i]] : starts[tasks[i] + 1]]:
            counts[np.uint32(term), guess] += weight
    return counts


@compiled
def _own_parts(rows: Arrays, tasks: Ints, guesses: Ints, weights: Floats, found: Floats) -> Floats:
    """How much of each task's score for its guess comes from that guess."""
    (starts, terms, values), parts = rows, np.zeros(len(tasks), np.float32)
    for i in range(len(tasks)):
        for t in range(starts[tasks[i]], starts[tasks[i] + 1]):
            parts[i] -= values[t] * np.log(np.float32(1) - weights[i] / found[terms[t], guesses[i]])
    return parts
