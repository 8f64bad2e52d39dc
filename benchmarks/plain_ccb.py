"""The three CCB algorithms as one would first write them: a task at a time, with NumPy across the workers."""

import numpy as np
from scipy.special import betaln, xlog1py, xlogy


def run(policy, qualities, costs, tasks, *, max_error, margin):
    rng, count = np.random.default_rng(0), len(costs)
    need, aim = 6 * np.log(1 / max_error), 6 * np.log(1 / (max_error - margin))
    right, asked, lower, upper = np.zeros(count), np.zeros(count), np.zeros(count), np.ones(count)
    active, final, cost, wrong, explored = np.ones(count, bool), None, 0.0, 0, 0
    for _ in range(tasks):
        if final is None:
            low, high = weights(lower) * active, weights(upper) * active
            hopeful = greedy(costs, high, aim)
            if low[hopeful].sum() >= need:
                final, votes = hopeful, (3 * (2 * lower[hopeful] - 1)).clip(0, 1)
        if final is not None:
            cost += costs[final].sum()
            wrong += votes @ np.where(rng.random(len(final)) < qualities[final], 1, -1) <= 0
            continue
        if policy == "ccb-se":
            active &= survivors(costs, low, high, aim)
        team = topped_up(hopeful, costs, low, need) if policy == "ccb-ns" else np.flatnonzero(active)
        right[team] += rng.random(len(team)) < qualities[team]
        asked[team] += 1
        below, above = (bound(right[team], asked[team], 1 / tasks / count, end) for end in (0.0, 1.0))
        lower[team] = below.clip(lower[team], upper[team])
        upper[team] = above.clip(lower[team], upper[team])
        cost += costs[team].sum()
        explored += 1
    return {"cost": cost, "explored": explored, "wrong": int(wrong)}


def weights(qualities):
    edges = (2 * qualities - 1).clip(0)
    return edges * np.minimum(1, 3 * edges)


def bound(right, asked, risk, end):
    """One end of the confidence interval, by bisection to about a millionth."""
    level = np.log(risk) + betaln(right + 1, asked - right + 1)
    inside, outside = right / asked, np.full(len(right), end)
    for _ in range(20):
        middle = (inside + outside) / 2
        kept = xlogy(right, middle) + xlog1py(asked - right, -middle) > level
        inside, outside = np.where(kept, middle, inside), np.where(kept, outside, middle)
    return outside


def by_ratio(costs, weights):
    useful = np.flatnonzero(weights > 0)
    return useful[np.argsort(costs[useful] / weights[useful], kind="stable")]


def greedy(costs, weights, need):
    small, weight, cost, best, least = [], 0.0, 0.0, None, np.inf
    for worker in by_ratio(costs, weights):
        if weight + weights[worker] < need:
            small.append(worker)
            weight, cost = weight + weights[worker], cost + costs[worker]
        elif cost + costs[worker] < least:
            best, least = [*small, worker], cost + costs[worker]
    return np.array(best)


def survivors(costs, low, high, aim):
    order = by_ratio(costs, low)
    if low.sum() < aim:
        return True
    prefix = order[: np.searchsorted(np.cumsum(low[order]), aim) + 1]
    kept = (costs <= high * costs[prefix[-1]] / low[prefix[-1]]) | (costs < costs[prefix].max())
    kept[prefix] = True
    return kept


def topped_up(hopeful, costs, low, need):
    if low.sum() < need:
        return np.arange(len(costs))
    others = by_ratio(costs, low)
    others, short = others[~np.isin(others, hopeful)], need - low[hopeful].sum()
    added = list(others[: np.searchsorted(np.cumsum(low[others]), short) + 1])
    spare = low[added].sum() - short
    for worker in added[::-1]:
        if low[worker] <= spare:
            spare -= low[worker]
            added.remove(worker)
    return np.append(hopeful, added).astype(int)
