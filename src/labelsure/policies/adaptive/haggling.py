"""Turning the falling clock: lower the price of each bidder who is not among the few that the router needs.

Any rule keeps bids honest, since none can read them. This one only aims to pay little without losing good workers.
"""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.auctions.calls import Lower
from labelsure.policies.adaptive.lessons import error_weight, spreads
from labelsure.policies.adaptive.planner import Planner

_TEAM = 3
_STEP = 0.95
_BENEFIT = 1.0  # of the doubt, in standard deviations, while there is still time to learn
_WEIGHT = 0.5


def haggle(planner: Planner, tasks: Ints, stake: float, learning: bool) -> Lower:
    """One small step, judged on a sample of `tasks`. The engine asks again until no price moves."""
    view = planner.view
    weight = _WEIGHT * error_weight(planner, stake)
    odds = planner.accuracies / (1 - planner.accuracies)
    believed = planner.prices + weight / (1 + odds)
    hoped = planner.prices + weight / (1 + odds * np.exp(_BENEFIT * learning * spreads(planner)))

    sample, workers = tasks[:: len(tasks) // 32 + 1], np.arange(view.workers)
    able = view.reach.allows(np.repeat(sample, view.workers), np.tile(workers, len(sample))).reshape(len(sample), -1)
    offers: Floats = np.where(able & view.available, believed, np.inf)
    bar = np.sort(np.pad(offers, ((0, 0), (0, _TEAM)), constant_values=np.inf))[:, [_TEAM - 1]]
    spare = (able & (hoped > bar)).sum(0) > able.sum(0) / 2
    cut = np.minimum(_STEP * view.prices, view.prices - 1e-3 * view.expert_price)  # so that it reaches a floor of 0
    return Lower(np.where(spare, cut.clip(0), view.prices))
