"""Turning the falling clock: lower the price of each bidder who is not among the few that the router needs.

Any rule keeps bids honest, since none can read them. This one only aims to pay little without losing good workers.
"""

import numpy as np

from labelsure.auctions.calls import Lower
from labelsure.policies.adaptive.lessons import spreads
from labelsure.policies.adaptive.pace import Pace
from labelsure.policies.adaptive.rounds import Round

_TEAM = 3  # two answers, and one to break a tie
_STEP = 0.9
_BENEFIT = 1.0  # of the doubt, in standard deviations, at the start
_BENEFIT_UNTIL = 0.25  # the share of the tasks by which it is gone
_WEIGHT = 0.2  # on accuracy: in full, the best worker would keep all that they save


def haggle(this: Round, pace: Pace) -> Lower:
    """One small step, judged on a sample of the tasks. The engine asks again until no price moves."""
    planner, view = this.planner, this.view
    weight, odds = _WEIGHT * this.error_weight, planner.accuracies / (1 - planner.accuracies)
    benefit = _BENEFIT * max(0, 1 - pace.front / (_BENEFIT_UNTIL * view.tasks))
    believed = planner.prices + weight / (1 + odds)
    hoped = planner.prices + weight / (1 + odds * np.exp(benefit * spreads(planner)))

    tasks, workers = np.meshgrid(this.undecided[:32], np.arange(view.workers))
    able = view.reach.allows(tasks.ravel(), workers.ravel()).reshape(tasks.shape)
    rivals = np.where(able & view.available[:, None], believed[:, None], np.inf)
    bar = np.sort(rivals, 0)[_TEAM - 1] if view.workers >= _TEAM else np.inf
    spare = view.bidders & ((able & (hoped[:, None] > bar)).sum(1) > able.sum(1) / 2)
    cut = np.minimum(_STEP * view.prices, view.prices - 1e-3 * view.expert_price - 1e-11)  # so that it can reach 0
    return Lower(np.where(spare, np.maximum(cut, view.wage_floor), view.prices))
