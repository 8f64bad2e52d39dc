"""Accuracy constraints: bounds on the chance that a set of workers votes wrongly."""

import math
from abc import ABC, abstractmethod

import numpy as np

from labelsure.arrays import Flags, Floats
from labelsure.errors import InputError
from labelsure.paper.knapsack import Solver, on_grid

MOST_ENUMERATED = 12
_BEST = 1 - 1e-12  # a quality of 1 would have infinite odds


class Constraint(ABC):
    """Subclass this, or `Additive` for pools of more than a dozen. `qualities` are those of one set's members."""

    @abstractmethod
    def error(self, qualities: Floats) -> float:
        """Bound the error of the set's vote. It must not rise when a quality does, or when a worker is added."""

    @abstractmethod
    def votes(self, qualities: Floats) -> Floats:
        """Each worker's weight in the vote: none at a quality of 1/2 or less."""

    @abstractmethod
    def smoothness(self, shift: float, workers: int) -> float:
        """The paper's h: the most that `error` changes when each quality moves by at most `shift`."""

    def check(self, workers: int) -> None:
        if workers > MOST_ENUMERATED:
            raise InputError(
                f"The constraint {type(self).__name__} tries every set of workers, so it takes at most "
                f"{MOST_ENUMERATED} of them, not {workers:,}. Use the Chernoff constraint."
            )

    def holds(self, qualities: Floats, max_error: float) -> bool:
        return self.error(qualities) <= max_error

    def cheapest(self, costs: Floats, qualities: Floats, max_error: float, solver: Solver) -> Flags | None:
        """The cheapest set of the pool for which the constraint holds. Ties go to the lowest codes."""
        if not self.holds(qualities[qualities > 0.5], max_error):
            return None
        sets = subsets(qualities > 0.5)
        sets = sets[np.argsort(sets @ costs, kind="stable")]
        return next(np.asarray(members) for members in sets if self.holds(qualities[members], max_error))


class Additive(Constraint):
    """An error bound of `scale * exp(-W / unit)`, where W is a sum of weights. The cheapest set is a knapsack."""

    scale = 1.0
    unit = 1.0

    @abstractmethod
    def weight(self, edges: Floats) -> Floats:
        """Each worker's weight, from their edge over a coin: 2q - 1, or 0 if that is less."""

    def weights(self, qualities: Floats) -> Floats:
        return on_grid(self.weight(_edges(qualities)))

    def need(self, max_error: float) -> float:
        """The paper's M: the total weight at which the bound falls to `max_error`."""
        return self.unit * math.log(self.scale / max_error) if max_error else math.inf

    def error(self, qualities: Floats) -> float:
        return self.scale * math.exp(-self.weights(qualities).sum() / self.unit)

    def check(self, workers: int) -> None:
        pass

    def holds(self, qualities: Floats, max_error: float) -> bool:
        return bool(self.weights(qualities).sum() >= self.need(max_error))

    def cheapest(self, costs: Floats, qualities: Floats, max_error: float, solver: Solver) -> Flags | None:
        return solver(costs, self.weights(qualities), self.need(max_error))


class Linear(Additive):
    """The paper's: a plain majority, whose edges add up to 6 ln(1 / max_error).

    That follows from Hoeffding's bound only for qualities of 2/3 and more. Below that, a worker's weight and vote both
    shrink by the factor that keeps it true.
    """

    unit = 6.0

    def weight(self, edges: Floats) -> Floats:
        return edges * np.minimum(1, 3 * edges)

    def votes(self, qualities: Floats) -> Floats:
        return np.minimum(1, 3 * _edges(qualities))

    def smoothness(self, shift: float, workers: int) -> float:
        return -math.expm1(-2 * workers * shift / 3)


class Squared(Additive):
    """Hoeffding's bound for a vote weighted by the edges."""

    unit = 2.0

    def weight(self, edges: Floats) -> Floats:
        return edges * edges

    def votes(self, qualities: Floats) -> Floats:
        return _edges(qualities)

    def smoothness(self, shift: float, workers: int) -> float:
        return -math.expm1(-2 * workers * shift)


class Chernoff(Additive):
    """Chernoff's bound for a vote weighted by log odds: the tightest of the three."""

    scale = 0.5

    def weight(self, edges: Floats) -> Floats:
        return -np.log1p(-edges * edges) / 2

    def votes(self, qualities: Floats) -> Floats:
        return _log_odds(qualities)

    def smoothness(self, shift: float, workers: int) -> float:
        return workers * math.sqrt(shift)


class ExactError(Constraint):
    """The exact error of the vote weighted by log odds, with a coin for ties."""

    def error(self, qualities: Floats) -> float:
        chances = np.ones(1)  # of each pattern of right and wrong answers; reversed, of its opposite
        for quality in qualities[qualities > 0.5]:
            chances = np.concatenate([chances * quality, chances * (1 - quality)])
        return float(np.minimum(chances, chances[::-1]).sum() / 2)

    def votes(self, qualities: Floats) -> Floats:
        return _log_odds(qualities)

    def smoothness(self, shift: float, workers: int) -> float:
        return workers * shift


def subsets(pool: Flags) -> Flags:
    """One row for each subset of the flagged workers, in the order of binary counting."""
    count = int(pool.sum())
    sets = np.zeros((2**count, len(pool)), bool)
    sets[:, pool] = np.arange(2**count)[:, None] >> np.arange(count) & 1
    return sets


def _edges(qualities: Floats) -> Floats:
    return np.asarray(2 * qualities.clip(0.5, _BEST) - 1)


def _log_odds(qualities: Floats) -> Floats:
    return np.asarray(2 * np.arctanh(_edges(qualities)))


CONSTRAINTS = {"chernoff": Chernoff(), "linear": Linear(), "squared": Squared(), "exact": ExactError()}
