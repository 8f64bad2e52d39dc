"""Minimum knapsack: the cheapest set of workers whose weights add up to `need`.

Costs are whole numbers and weights lie on a binary grid, so that sums are exact and a tie is a true tie.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from labelsure.arrays import Flags, Floats, Ints

Solver: TypeAlias = Callable[[Floats, Floats, float], Flags | None]  # None: all together fall short

# Cost, negated weight and the members as bits, so that tuples compare in the order of preference.
_Set: TypeAlias = tuple[float, float, int]


def on_grid(weights: Floats) -> Floats:
    return np.asarray(np.floor(weights * 2**32) / 2**32)


def by_ratio(costs: Floats, weights: Floats) -> Ints:
    """The workers with any weight, by rising cost of a unit of it, and then by code."""
    useful = np.flatnonzero(weights > 0)
    return useful[np.argsort(costs[useful] / weights[useful], kind="stable")]


def greedy(costs: Floats, weights: Floats, need: float) -> Flags | None:
    """At most twice the least cost (Csirik, Frenk, Labbé and Zhang, 1991)."""
    order = by_ratio(costs, weights)
    small: list[int] = []
    spent, least, best = 0.0, math.inf, None
    for worker, cost, weight in zip(order.tolist(), costs[order].tolist(), weights[order].tolist(), strict=True):
        if spent + need * cost / weight > least:  # the rest cost even more for their weight
            break
        if weight < need:
            small.append(worker)
            spent, need = spent + cost, need - weight
        elif spent + cost < least:
            least, best = spent + cost, [*small, worker]
    if best is None:
        return None
    chosen = np.zeros(len(costs), bool)
    chosen[best] = True
    return chosen


def exact(costs: Floats, weights: Floats, need: float) -> Flags | None:
    """The least cost; among ties the most weight, then the lowest codes. No tie depends on a bid.

    It starts from the workers whom the fractional optimum takes whole, and tries adding or dropping each worker, those
    nearest the margin first. It keeps the Pareto front of cost and weight, less the sets that can no longer win.
    """
    order = by_ratio(costs, weights)
    whole = int(np.searchsorted(np.cumsum(weights[order]), need))
    if whole == len(order):
        return None
    rate = float(costs[order[whole]] / weights[order[whole]])
    penalties = np.abs(costs[order] - rate * weights[order])  # the least that adding or dropping a worker costs
    rounding = 1e-9 * rate * need

    taken = order[:whole]
    refund = float(costs[taken].sum())  # the most that dropping workers can still save
    front: list[_Set] = [(refund, -float(weights[taken].sum()), sum(1 << worker for worker in taken.tolist()))]
    best: _Set = (math.inf, 0.0, 0)
    for place in np.argsort(penalties, kind="stable").tolist():
        room, most = best[0] + rounding - float(penalties[place]) - rate * need, best[0] + refund
        front = [one for one in front if one[0] + rate * one[1] <= room and one[0] <= most]
        if not front:
            break
        worker, sign = int(order[place]), -1 if place < whole else 1
        # The best set never has a worker without all those who are cheaper and weigh as much.
        if sign > 0 and costs[worker] + costs @ ((costs < costs[worker]) & (weights >= weights[worker])) > best[0]:
            continue
        cost, weight, bit = sign * float(costs[worker]), sign * float(weights[worker]), 1 << worker
        refund += min(cost, 0)
        front = _pareto_front(front + [(c + cost, w - weight, bits ^ bit) for c, w, bits in front])
        best = min(best, next((one for one in front if -one[1] >= need), best))
    bits = np.frombuffer(best[2].to_bytes(len(costs) // 8 + 1, "little"), np.uint8)
    return np.unpackbits(bits, count=len(costs), bitorder="little").astype(bool)


def least_cost(costs: Floats, weights: Floats, need: float) -> float:
    chosen = exact(costs, weights, need)
    return math.inf if chosen is None else float(costs[chosen].sum())


def _pareto_front(sets: list[_Set]) -> list[_Set]:
    kept: list[_Set] = []
    for one in sorted(sets):
        if not kept or one[1] < kept[-1][1]:
            kept.append(one)
    return kept


SOLVERS: dict[str, Solver] = {"exact": exact, "greedy": greedy}
