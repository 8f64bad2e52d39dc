"""Turning a model's confidence in its best label into a true risk.

Real labels have exceptions that no margin foretells, so risk falls more slowly than a logistic model says. The evidence
E for a label is its log-odds, less those of its class if that is the majority. E becomes `tail * log(1 + slope * E /
tail)`, with the posterior means of the slope and the tail.
"""

import numpy as np
from scipy.special import expit, log_expit, logit

from labelsure.arrays import Floats, Ints
from labelsure.models.text.ranking import highest
from labelsure.models.text.settings import TextSettings

# The grid for the posterior: each parameter's logarithm, in standard deviations from its prior mean.
_GRID = np.array(np.meshgrid(*2 * [np.linspace(-3, 3, 9, dtype=np.float32)])).reshape(2, -1)


class Calibration:
    def __init__(self, tail: float, settings: TextSettings) -> None:
        self._usual = np.array([[1], [tail]], np.float32)
        self._deviations = np.array([[settings.slope_deviation], [settings.tail_deviation]], np.float32)
        self._fitted = np.zeros((2, 1), np.float32)  # in the grid's units

    def fit(self, chances: Floats, shares: Floats, targets: Floats, weights: Floats) -> None:
        """`chances` and `targets` are [task, class], and `shares` are those of the classes in the whole job."""
        best, _, log_odds = self._calibrated(chances, shares, _GRID)
        wrong = 1 - targets[np.arange(len(chances)), best]
        log_posterior = weights @ log_expit(log_odds) - weights * wrong @ log_odds - (_GRID**2).sum(0) / 2
        self._fitted = np.average(_GRID, 1, np.exp(log_posterior - log_posterior.max()), keepdims=True)

    def apply(self, chances: Floats, shares: Floats) -> Floats:
        """Change the best label's chance. The others keep their proportions."""
        best, risks, log_odds = self._calibrated(chances, shares, self._fitted)
        calibrated = chances * (expit(-log_odds) / risks)
        calibrated[np.arange(len(chances)), best] = expit(log_odds[:, 0])
        return np.asarray(calibrated)

    def _calibrated(self, chances: Floats, shares: Floats, points: Floats) -> tuple[Ints, Floats, Floats]:
        """The best labels, their risks as a column, and their calibrated log-odds as [task, point]."""
        slopes, tails = self._usual * np.exp(self._deviations * points)
        best, sure = highest(chances, 1)
        risks = (1 - sure).clip(1e-6)
        log_odds = np.log(sure / risks)
        evidence = (log_odds - logit(shares.clip(0.5, 0.999))[best]).clip(0)
        return best[:, 0], risks, log_odds - evidence + tails * np.log1p(slopes * evidence / tails)
