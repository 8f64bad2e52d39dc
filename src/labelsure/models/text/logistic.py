"""Multinomial logistic regression that learns as labels arrive, by dual coordinate ascent.

Each training task has one dual variable per class, and the weights are the sum of the tasks' features times those.
So a fit goes on from the last, and a few passes are enough even when targets have changed.
"""

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.compiled import compiled_sums
from labelsure.models.text.features import Features
from labelsure.models.text.settings import TextSettings
from labelsure.models.text.sparse_rows import Arrays, arrays, product

_TOLERANCE = 0.02  # a smaller step in a task's duals is not made


class Logistic:
    def __init__(self, features: Features, name_weight: float, settings: TextSettings) -> None:
        """Before any label, a class's score is `name_weight` times the task's likeness to the class's name."""
        self._features, self._settings, (terms, dense) = features, settings, features.labels
        self.tasks: Ints = np.empty(0, np.int32)  # of the last fit
        self._weights = np.float32(name_weight) * (terms @ features.ngrams).T.toarray("C")
        self._term_weights, self._dense_weights = features.ngrams @ self._weights, np.float32(name_weight) * dense
        self._duals = np.zeros((0, len(dense)), np.float32)
        self._squares = np.zeros(0, np.float32)  # the squared length of each training task's features

    def fit(self, tasks: Ints, targets: Floats, costs: Floats, offsets: Floats | None = None) -> None:
        """`tasks` start with those of the last fit. `targets` are chances, and `offsets` are added to the scores."""
        (terms, dense), ngrams = self._features.tasks, self._features.ngrams
        new, self.tasks = tasks[len(self.tasks) :], tasks
        squares = (terms[new] @ ngrams).power(2).sum(1) + (dense[new] ** 2).sum(1)
        self._squares = np.append(self._squares, squares)
        self._duals = np.pad(self._duals, ((0, len(new)), (0, 0)))
        offsets = np.zeros_like(targets) if offsets is None else offsets
        examples = tasks, self._squares, targets, costs, offsets
        rng, order, (fewest, most) = np.random.default_rng(len(tasks)), np.arange(len(tasks)), self._settings.passes
        features, weights = (arrays(terms), arrays(ngrams), dense), (self._weights, self._dense_weights)
        for done in range(int(np.clip(self._settings.steps / (len(tasks) + 1), fewest, most))):
            order = rng.permutation(order if done % 2 else len(tasks))  # every second pass is only for those that moved
            order = order[_ascend(order, examples, features, self._duals, weights)]
        self._term_weights = ngrams @ self._weights

    def scores(self, tasks: Ints) -> Floats:
        """As [task, class]."""
        terms, dense = self._features.tasks
        return np.asarray(product(terms, tasks, self._term_weights) + dense.take(tasks, 0) @ self._dense_weights.T)


@compiled_sums
def _ascend(
    order: Ints,
    examples: tuple[Ints, Floats, Floats, Floats, Floats],
    features: tuple[Arrays, Arrays, Floats],
    duals: Floats,
    all_weights: tuple[Floats, Floats],
) -> Flags:
    """Move each task's duals toward its cost times its residuals, as far as the curvature allows. Say which moved."""
    (tasks, squares, targets, costs, offsets), (weights, dense_weights) = examples, all_weights
    (term_starts, terms, term_values), (starts, columns, values), dense = features
    labels = duals.shape[1]
    chances, steps = np.empty(labels, np.float32), np.empty(labels, np.float32)
    changed = np.zeros(len(order), np.bool_)
    for place, i in enumerate(order):
        task, cost = tasks[i], costs[i]
        for c in range(labels):
            score = offsets[i, c]
            for d in range(dense.shape[1]):
                score += dense[task, d] * dense_weights[c, d]
            chances[c] = score
        for t in range(term_starts[task], term_starts[task + 1]):
            for f in range(starts[terms[t]], starts[terms[t] + 1]):
                value, column = term_values[t] * values[f], np.uint32(columns[f])
                for c in range(labels):
                    chances[c] += value * weights[column, c]

        highest, total, curvature, moved = chances.max(), 0.0, 0.01, 0.0
        for c in range(labels):
            chances[c] = np.exp(chances[c] - highest)
            total += chances[c]
        for c in range(labels):
            now, before = chances[c] / total, targets[i, c] - duals[i, c] / cost
            curvature = max(curvature, 2 * now * (1 - now), 2 * before * (1 - before))
            steps[c] = cost * (before - now)
            moved += abs(steps[c])
        if moved < _TOLERANCE * (1 + cost * squares[i] * curvature):
            continue

        changed[place] = True
        for c in range(labels):
            steps[c] /= 1 + cost * squares[i] * curvature
            duals[i, c] += steps[c]
            for d in range(dense.shape[1]):
                dense_weights[c, d] += dense[task, d] * steps[c]
        for t in range(term_starts[task], term_starts[task + 1]):
            for f in range(starts[terms[t]], starts[terms[t] + 1]):
                value, column = term_values[t] * values[f], np.uint32(columns[f])
                for c in range(labels):
                    weights[column, c] += value * steps[c]
    return changed
