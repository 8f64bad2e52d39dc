import numpy as np
import pytest

from labelsure.auctions.sealed import winning_prices
from labelsure.paper import Linear, exact, greedy
from labelsure.paper.constraints import subsets
from labelsure.paper.exploration import exact_survivors, ratio_survivors, topped_up
from labelsure.paper.knapsack import least_cost, on_grid


def instances(count):
    """Half have many ties, and free and useless workers."""
    rng = np.random.default_rng(0)
    for i in range(count):
        size = rng.integers(1, 11)
        costs = rng.integers(0, 5 if i % 2 else 10**13, size).astype(float)
        weights = rng.integers(0, 5, size).astype(float) if i % 2 else on_grid(rng.uniform(0, 4, size))
        yield costs, weights, float(rng.integers(1, 2 * size + 1))


def members(flags):
    return set((np.flatnonzero(flags) + 1).tolist())


def highest_winning_bid(solver, bids, weights, need, worker, ceiling=20):
    low, high = bids[worker], ceiling
    while high - low > 1e-9:
        bid = (low + high) / 2
        wins = solver(np.where(np.arange(len(bids)) == worker, bid, bids), weights, need)[worker]
        low, high = (bid, high) if wins else (low, bid)
    return low


def test_both_solvers_against_brute_force():
    for costs, weights, need in instances(1500):
        sets = [s for s in subsets(np.ones(len(costs), bool)) if weights @ s >= need]
        quick, best = greedy(costs, weights, need), exact(costs, weights, need)
        if not sets:
            assert quick is None
            assert best is None
            continue
        first = np.lexsort((-(np.array(sets) @ weights), np.array(sets) @ costs))[0]  # stable: then the lowest codes
        assert members(best) == members(sets[first])
        assert weights @ quick >= need
        assert costs @ quick <= 2 * (costs @ best)


@pytest.mark.parametrize("alike", [False, True])
def test_exact_with_1100_workers_against_dynamic_programming(alike):
    rng = np.random.default_rng(1)
    costs = np.append(np.full(600, 2000), rng.integers(1000, 2001, 500))
    weights = Linear().weights(np.ones(1100) if alike else np.append(np.full(600, 0.67), rng.uniform(0.67, 1, 500)))
    most_weight = np.zeros(40_000)  # by cost
    for cost, weight in zip(costs, weights, strict=True):
        most_weight[cost:] = np.maximum(most_weight[cost:], most_weight[:-cost] + weight)
    assert least_cost(costs.astype(float), weights, 17.97) == np.searchsorted(most_weight, 17.97)


@pytest.mark.parametrize(
    ("bids", "weights", "need", "by_exact", "by_greedy"),
    [
        pytest.param([4, 5, 8, 3], [4, 4, 6, 2], 10, {1: 5, 3: 8}, {1: 16 / 3, 2: 16 / 3, 4: 8}, id="t6"),
        pytest.param([9, 9, 11], [9, 9, 10], 10, {3: 18}, {1: 11, 2: 11}, id="t7"),
        pytest.param([1, 1, 1], [1, 1, 1], 3, {1: 20, 2: 20, 3: 20}, {1: 20, 2: 20, 3: 20}, id="t11"),
    ],
)
def test_winners_and_prices(bids, weights, need, by_exact, by_greedy):
    problem = np.array(bids, float), np.array(weights, float), need
    assert {worker + 1: min(price, 20) for worker, price in winning_prices(*problem).items()} == by_exact
    for solver, prices in (exact, by_exact), (greedy, by_greedy):
        found = {number: highest_winning_bid(solver, *problem, number - 1) for number in members(solver(*problem))}
        assert found == pytest.approx(prices)


def test_t7_the_ratio_rule_can_drop_the_optimum():
    costs, weights = np.array([9.0, 9, 11]), np.array([9.0, 9, 10])
    assert members(ratio_survivors(costs, weights, weights, 10)) == {1, 2}
    assert members(exact_survivors(costs, weights, weights, 10, 10)) == {3}


def test_the_exact_rule_against_brute_force():
    for costs, high, need in instances(400):
        low, sets = on_grid(high * np.linspace(0.5, 1, len(high))), subsets(np.ones(len(costs), bool))
        limit = (sets @ costs)[sets @ low >= need].min(initial=np.inf)
        expected = sets[(sets @ high >= need) & (sets @ costs <= limit)].any(axis=0) | (limit == np.inf)
        assert members(exact_survivors(costs, low, high, need, need)) == members(expected)


def test_topping_up_adds_nobody_who_is_not_needed():
    for costs, low, need in instances(400):
        hopeful = np.arange(len(costs)) == 0
        team = topped_up(hopeful, costs, low, need)
        if low.sum() < need:
            assert team.all()
        else:
            assert team[0]
            assert low @ team >= need
            assert (low @ team - low[team & ~hopeful] < need).all()
