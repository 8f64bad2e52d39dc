"""Whom to ask while exploring, if not everyone.

`low` and `high` are the workers' weights at their lower and upper confidence bounds. A set is certified when its low
weights reach `need`. The search aims at `aim`, which is `need` or, with a margin, more.
"""

import numpy as np

from labelsure.arrays import Flags, Floats
from labelsure.paper.knapsack import by_ratio, least_cost


def topped_up(members: Flags, costs: Floats, low: Floats, need: float) -> Flags:
    """The members, and a minimal set of others that makes them certified; everyone if none does."""
    if low.sum() < need:
        return np.ones(len(members), bool)
    short = need - low[members].sum()
    others = by_ratio(costs, np.where(members, 0, low))
    added = others[: np.searchsorted(np.cumsum(low[others]), short) + 1]
    team, spare = members.copy(), low[added].sum() - short
    for worker in added[::-1]:
        if low[worker] <= spare:
            spare -= low[worker]
        else:
            team[worker] = True
    return team


def ratio_survivors(costs: Floats, low: Floats, high: Floats, aim: float) -> Flags:
    """Those whom the greedy solver may yet choose. It is fast, but can drop the true optimum, and is not monotone."""
    order = by_ratio(costs, low)
    last = np.searchsorted(np.cumsum(low[order]), aim)
    if last == len(order):
        return np.ones(len(costs), bool)
    prefix, rate = order[: last + 1], costs[order[last]] / low[order[last]]
    survivors: Flags = (costs <= rate * high) | (costs < costs[prefix].max())
    survivors[prefix] = True
    return survivors


def exact_survivors(costs: Floats, low: Floats, high: Floats, aim: float, enough: float) -> Flags:
    """Those in some set whose high weights are `enough`, and that costs no more than one whose low weights reach `aim`.

    As long as intervals only shrink, nobody else can ever be in the cheapest set.
    """
    limit = least_cost(costs, low, aim)
    survivors = costs + least_cost(costs, high, enough) <= limit
    unsure = ~survivors
    while unsure.any():
        worker = np.flatnonzero(unsure)[unsure.sum() // 2]
        # If this worker survives, so do all who are cheaper and better. If not, nor do the costlier and worse.
        if costs[worker] + least_cost(np.where(np.arange(len(costs)) == worker, 0, costs), high, enough) <= limit:
            survivors |= (costs <= costs[worker]) & (high >= high[worker])
            unsure &= ~survivors
        else:
            unsure &= (costs < costs[worker]) | (high > high[worker])
    return survivors
