"""The paper's regret and bounds, as numbers to set beside what a run did. `risk` is the paper's mu."""

import math

import numpy as np
from scipy.special import rel_entr

from labelsure.arrays import Floats
from labelsure.paper.confidence import radius
from labelsure.paper.constraints import MOST_ENUMERATED, Constraint, subsets


def regret(cost_regret: float, risk: float, penalty: float) -> float:
    """The paper's blend of the cost above the optimum and the penalty L for breaking the constraint."""
    return (1 - risk) * cost_regret + risk * penalty


def separation(constraint: Constraint, qualities: Floats, max_error: float) -> float | None:
    """The paper's Delta: how near any set's error bound comes to the target. None if there are too many sets."""
    if (qualities > 0.5).sum() > MOST_ENUMERATED:
        return None
    return min(abs(constraint.error(qualities[members]) - max_error) for members in subsets(qualities > 0.5))


def precision(constraint: Constraint, gap: float, workers: int) -> float:
    """The inverse of h: how closely qualities must be known for every set's error to be known within `gap`."""
    low, high = -200.0, 0.0  # its logarithm
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if constraint.smoothness(math.exp(middle), workers) <= gap else (low, middle)
    return math.exp(low)


def exploration_bound(precision: float, workers: int, risk: float) -> int:
    """The answers after which every interval is narrower than `precision`.

    CCB-S has stopped by then, except with chance `risk`; CCB-NS after `workers` times as many tasks.
    """
    answers = 1
    while (needed := answers * (2 * radius(answers, risk / workers) / precision) ** 2) > answers * (1 + 1e-12):
        answers = math.floor(needed) + 1
    return answers


def printed_exploration_bound(precision: float, workers: int, risk: float) -> float:
    """The same as the paper states it. It is too low, since it assumes intervals that do not hold over time."""
    return 2 * math.log(2 * workers / risk) / precision**2


def printed_lower_bound(precision: float, tasks: int) -> float:
    """The paper's lower bound on regret. It has no unit of cost, so it gives an order of growth and no more."""
    return math.log(tasks) / precision**2


def answers_to_tell_apart(quality: float, other: float, risk: float) -> float:
    """The fewest answers, on average, with which any method accepts a worker of `quality` and refuses the `other`."""
    return _divergence(1 - risk, risk) / _divergence(quality, other)


def _divergence(p: float, q: float) -> float:
    return float(rel_entr(np.array([p, 1 - p]), np.array([q, 1 - q])).sum())
