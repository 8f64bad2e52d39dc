"""Stacking: calibrated chances from several models' scores, by a weight for each model and a bias for each class.

It is fitted to what the models said of tasks *before* those were answered, so a model that overfits gets no credit.
"""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.models.text.calibration import Calibration
from labelsure.models.text.ranking import highest
from labelsure.models.text.settings import TextSettings

_SCORES = 500_000  # of each model, in the latest trials; older ones are dropped


class Stack:
    def __init__(self, usual_weights: tuple[float, ...], tail: float, labels: int, settings: TextSettings) -> None:
        self._settings, self._usual = settings, np.array(usual_weights, np.float32)
        self._weights, self._biases = self._usual.copy(), np.zeros(labels, np.float32)
        self.calibration = Calibration(tail, settings)
        self.evidence = 0.0  # that the scores say anything about the targets, as a z-score
        self.limit = min(settings.trials, _SCORES // labels + 100)
        self.tasks: Ints = np.empty(0, np.int32)  # of the trials
        self.scores: Floats = np.empty((len(usual_weights), 0, labels), np.float32)
        self._experience: Floats = np.empty(0, np.float32)

    def chances(self, scores: Floats) -> Floats:
        """From [model, task, class] to [task, class]."""
        return softmax(np.tensordot(self._weights, scores, 1) + self._biases)

    def add(self, tasks: Ints, scores: Floats, experience: float) -> None:
        """Keep these trials. `experience` is how many labels the models had seen."""
        self.tasks = np.append(self.tasks, tasks)[-self.limit :]
        self.scores = np.concatenate([self.scores, scores], 1)[:, -self.limit :]
        self._experience = np.append(self._experience, np.full(len(tasks), experience, np.float32))[-self.limit :]

    def fit(self, targets: Floats, weights: Floats, shares: Floats) -> None:
        """Newton steps from the last fit. Recent trials count for more, since the models have changed."""
        settings, scores = self._settings, self.scores
        if not len(self.tasks):
            return
        weights = (weights * (self._experience / self._experience[-1]) ** settings.recency)[:, None]
        precision, bias_precision = settings.stack_deviation**-2, settings.bias_deviation**-2
        for _ in range(3):
            chances = self.chances(scores)
            centred = (scores - np.einsum("mic,ic->mi", scores, chances)[:, :, None]).reshape(len(scores), -1)
            slopes = centred @ (weights * (targets - chances)).ravel() - precision * (self._weights - self._usual)
            curvatures = centred * (weights * chances).ravel() @ centred.T + precision * np.eye(len(scores))
            self._weights += np.linalg.solve(curvatures, slopes).clip(-0.3, 0.3)

            chances = self.chances(scores)
            slopes = (weights * (targets - chances)).sum(0) - bias_precision * self._biases
            self._biases += (slopes / ((weights * chances).sum(0) + bias_precision)).clip(-0.5, 0.5)
        self.calibration.fit(self.chances(scores), shares, targets, weights.ravel())
        self.evidence = _z_score(softmax(np.tensordot(self._usual, scores, 1)), targets)


def _z_score(chances: Floats, targets: Floats) -> float:
    """Of their covariance. If the content says nothing, it is about standard normal, however the tasks were chosen."""
    products = ((chances - chances.mean(0)) * (targets - targets.mean(0))).sum(1)
    return float(products.sum() / np.sqrt((products**2).sum() + 1e-9))


def softmax(scores: Floats) -> Floats:
    chances = np.exp(scores - highest(scores, 1)[1])
    return np.asarray(chances / np.einsum("ic->i", chances)[:, None])  # with few classes, `sum` is several times slower
