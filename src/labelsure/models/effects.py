"""The terms that add up to the log-odds of accuracy, each with a normal prior around zero."""

import numpy as np

from labelsure.arrays import Floats
from labelsure.compiled import compiled


class Effect:
    def __init__(self, axes: str, shape: tuple[int, int, int], variance: float, loadings: Floats | None) -> None:
        """It varies with the `axes` named among "wdc": worker, difficulty, class. `loadings` scale it by difficulty."""
        self.values = np.zeros([size if axis in axes else 1 for axis, size in zip("wdc", shape, strict=True)])
        self.variance = float(variance)
        self._summed = tuple(axis for axis, size in enumerate(self.values.shape) if size == 1)
        self._scaled, self._loadings = loadings is not None, np.ones((shape[1], 1)) if loadings is None else loadings

    def newton_step(self, log_odds: Floats, gradient: Floats, curvature: Floats) -> None:
        """Move each value by at most 1. Update `log_odds`, and leave in `gradient` what remains for other effects."""
        own = (gradient * self._loadings, curvature * self._loadings**2) if self._scaled else (gradient, curvature)
        slopes, curvatures = (np.add.reduce(part, self._summed, keepdims=True) for part in own)
        _step(self.values, self.variance, self._loadings, slopes, curvatures, (log_odds, gradient, curvature))


@compiled
def _step(
    values: Floats, variance: float, loadings: Floats, slopes: Floats, curvatures: Floats, full: tuple[Floats, ...]
) -> None:
    (log_odds, gradient, curvature), steps = full, np.empty(values.shape)
    for at in np.ndindex(values.shape):
        steps[at] = min(1.0, max(-1.0, (slopes[at] - values[at] / variance) / (curvatures[at] + 1 / variance)))
        values[at] += steps[at]
    by_worker, by_difficulty, by_class = values.shape[0] > 1, values.shape[1] > 1, values.shape[2] > 1
    for w in range(log_odds.shape[0]):
        for d in range(log_odds.shape[1]):
            for a in range(log_odds.shape[2]):
                step = steps[w if by_worker else 0, d if by_difficulty else 0, a if by_class else 0] * loadings[d, 0]
                log_odds[w, d, a] += step
                gradient[w, d, a] -= curvature[w, d, a] * step
