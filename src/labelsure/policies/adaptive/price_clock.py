"""The descending clock auction: lower the price of each bidder who is not among the few that the router needs.

Any rule keeps bids honest, since no rule can read them. This one aims to pay little without losing good workers.
"""

import numpy as np

from labelsure.arrays import Ints
from labelsure.auctions.calls import Lower
from labelsure.policies.adaptive.exploration import accuracy_deviations
from labelsure.policies.adaptive.planner import Planner


def lower_prices(planner: Planner, undecided: Ints, opened: int, error_rate_cost: float) -> Lower:
    """One small step, judged on a sample of the tasks. The engine asks again until no price moves."""
    view, settings = planner.view, planner.settings
    weight, odds = settings.clock_accuracy_weight * error_rate_cost, planner.accuracies / (1 - planner.accuracies)
    optimism = settings.clock_optimism * max(0, 1 - opened / (settings.clock_optimism_until * view.tasks))
    expected_cost = planner.prices + weight / (1 + odds)
    optimistic_cost = planner.prices + weight / (1 + odds * np.exp(optimism * accuracy_deviations(planner)))

    tasks, workers = np.meshgrid(undecided[: settings.clock_tasks], np.arange(view.workers))
    able = view.reach.allows(tasks.ravel(), workers.ravel()).reshape(tasks.shape)
    rivals = np.where(able & view.available[:, None], expected_cost[:, None], np.inf)
    cutoff = np.sort(rivals, 0)[settings.clock_team - 1] if view.workers >= settings.clock_team else np.inf
    unneeded = view.bidders & ((able & (optimistic_cost[:, None] > cutoff)).sum(1) > able.sum(1) / 2)
    min_step = settings.clock_min_step * view.expert_price
    lowered = np.minimum(settings.clock_step * view.prices, view.prices - min_step - 1e-11)  # money has 12 decimals
    return Lower(np.where(unneeded, np.maximum(lowered, view.wage_floor), view.prices))
