"""Turning a model's confidence in its best label into a true risk.

Real labels have exceptions that no margin foretells, so risk falls more slowly than a logistic model says. Log-odds L
become `tail * log(1 + slope * L / tail)`, averaged over the posterior of the slope and the tail.
"""

import numpy as np

from labelsure.arrays import Floats
from labelsure.models.text.settings import TextSettings

_DEVIATIONS = np.linspace(-2.5, 2.5, 11)  # of each parameter's logarithm from its prior mean
_STEP = 0.25
_LOG_ODDS = np.arange(0, 30, _STEP)


class Calibration:
    def __init__(self, settings: TextSettings) -> None:
        of_slope, of_tail = (grid.reshape(-1, 1) for grid in np.meshgrid(_DEVIATIONS, _DEVIATIONS))
        slopes, tails = (
            np.exp(settings.slope_deviation * of_slope),
            settings.tail * np.exp(settings.tail_deviation * of_tail),
        )
        self._curves = 1 / (1 + (1 + slopes * _LOG_ODDS / tails) ** tails)  # [parameters, log-odds]
        self._log_prior = -(of_slope**2 + of_tail**2).ravel() / 2
        self._risks = self._mean(self._log_prior)

    def fit(self, chances: Floats, targets: Floats, weights: Floats) -> None:
        """The first two are [task, class]."""
        rows, best = np.arange(len(chances)), chances.argmax(1)
        bins = (_log_odds(chances) / _STEP + 0.5).clip(0, len(_LOG_ODDS) - 1).astype(int)
        right, wrong = (
            np.bincount(bins, weights * part, len(_LOG_ODDS)) for part in (targets[rows, best], 1 - targets[rows, best])
        )
        self._risks = self._mean(self._log_prior + np.log(self._curves) @ wrong + np.log1p(-self._curves) @ right)

    def apply(self, chances: Floats) -> Floats:
        """Change the best label's chance where it is above one half. The others keep their proportions."""
        rows, best, log_odds = np.arange(len(chances)), chances.argmax(1), _log_odds(chances)
        risks = 1 / (1 + np.exp(log_odds))
        calibrated = np.where(log_odds > 0, np.interp(log_odds, _LOG_ODDS, self._risks), risks)
        chances = chances * (calibrated / risks)[:, None]
        chances[rows, best] = 1 - calibrated
        return np.asarray(chances)

    def _mean(self, log_posterior: Floats) -> Floats:
        return np.asarray(np.average(self._curves, 0, np.exp(log_posterior - log_posterior.max())))


def _log_odds(chances: Floats) -> Floats:
    """Of the best label. The others' chances are summed, since one less the best would round to zero."""
    best = chances.max(1, keepdims=True)
    others = np.where(chances < best, chances, 0).sum(1) + best[:, 0] * ((chances == best).sum(1) - 1)
    return np.asarray(np.log(best[:, 0] / (others + 1e-30)))
