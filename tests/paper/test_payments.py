"""One search for a profitable lie, used on the sound mechanisms and on those known to be unsound."""

import math
from functools import partial

import numpy as np
import pytest

from labelsure import InputError
from labelsure.auctions.resampling import Resampling, resample
from labelsure.paper import exact, greedy
from labelsure.policies import make_policy
from labelsure.policies.paper.ccb_ns import CcbNs
from labelsure.policies.paper.ccb_s import CcbS
from labelsure.policies.paper.ccb_se import CcbSe
from tests.paper.worlds import Printed, play, random_world, use_toy_setting

DRAWS = (np.arange(100_000) + 0.5) / 100_000


def faults(mechanism, costs, grid, workers=None):
    """The (worker, bid) pairs that beat an honest bid, or that are honest and lose money. Workers count from 1.

    `mechanism(costs, worker, grid)` gives a worker's mean answers and pay at each bid, when the others are honest.
    """
    found = set()
    for worker in range(len(costs)) if workers is None else workers:
        answers, pay = np.array(mechanism(costs, worker, grid)).T
        profits = dict(zip(grid, pay - costs[worker] * answers, strict=True))
        honest = profits[costs[worker]]
        found |= {(worker + 1, bid) for bid, profit in profits.items() if profit > honest + 0.02}
        found |= {(worker + 1, costs[worker])} if honest < -1e-9 else set()
    return found


def runs(policy, rows, costs, worker, grid, **options):
    return [play(policy, rows, [*costs[:worker], bid, *costs[worker + 1 :]], **options) for bid in grid]


def over_own_coins(answers_at, bid, ceiling, chance=0.1):
    mine = Resampling.of(np.full(len(DRAWS), float(bid)), ceiling, chance, 0 * DRAWS, DRAWS)
    answers, kept = answers_at(mine.prices), answers_at(bid)
    return chance * np.array([answers.mean(), mine.pay(answers).mean()]) + (1 - chance) * np.array([kept, bid * kept])


def self_resampling(policy, rows, costs, worker, grid):
    """The grid ends at the ceiling, and resampled bids are rounded up to it."""
    answers = np.array([played.answers[worker] for played in runs(policy, rows, costs, worker, grid)])
    return [over_own_coins(lambda price: answers[np.searchsorted(grid, price)], bid, grid[-1]) for bid in grid]


def sealed(policy, rows, costs, worker, grid, **options):
    return [(one.answers[worker], one.pay[worker]) for one in runs(policy, rows, costs, worker, grid, **options)]


@pytest.mark.parametrize("policy", [CcbS(), CcbSe(solver=exact)], ids=["ccb-s", "ccb-se"])
def test_no_lie_pays_under_self_resampling(policy):
    for seed in range(3):
        rows, costs = random_world(seed, 4, 300, lowest=0.85)
        assert not faults(partial(self_resampling, policy, rows), costs, range(7))


@pytest.mark.parametrize(("wage_floor", "audited"), [(0, False), (2, False), (0, True)])
def test_no_lie_pays_under_explore_then_auction(wage_floor, audited):
    below_the_ceiling = 0
    for seed in range(3):
        rows, costs = random_world(seed, 4, 300, lowest=0.9)
        rows[:, 200:] &= not audited  # so that the last strike falls
        options = {"ceiling": 6, "wage_floor": wage_floor, "audited": audited}
        assert not faults(partial(sealed, CcbS(), rows, **options), costs, [0, 1, 2, 3, 4, 5, 5.5, 7])
        honest = play(CcbS(), rows, costs, **options)
        assert all(pay >= wage_floor * answers for pay, answers in zip(honest.pay, honest.answers, strict=True))
        below_the_ceiling += sum(honest.pay) < 6 * sum(honest.answers)
    assert below_the_ceiling


def test_the_search_finds_that_paying_the_bids_is_unsound():
    rows, costs = random_world(0, 4, 300, lowest=0.85)
    assert faults(partial(sealed, CcbS(), rows), costs, range(7), [0])


def test_the_search_finds_t9(monkeypatch):
    use_toy_setting(monkeypatch)
    rows, grid = ["111111", "010101", "100000"], [12, 12.5, 13, 14, 20, 50, 60]
    for solver in greedy, exact:
        policy = CcbS(constraint=Printed(0.2), solver=solver, deadline=math.inf)
        assert ((3, 20) in faults(partial(self_resampling, policy, rows), [60, 50, 12], grid)) == (solver is greedy)


def test_the_search_finds_t10(monkeypatch):
    use_toy_setting(monkeypatch)
    policy, rows = CcbNs(constraint=Printed(0.1), deadline=math.inf), ["1111000", "1011010", "1111011"]
    assert (1, 6) in faults(partial(self_resampling, policy, rows), [4, 2, 5], [2, 4, 4.5, 5, 5.5, 6, 7])


def test_the_search_finds_t13(monkeypatch):
    def exploring_at_a_posted_price(costs, worker, grid):
        played = runs(CcbS(constraint=Printed(0.2), deadline=math.inf), ["1" * 20, "01" * 10], costs, worker, grid)
        return [(one.answers[worker], 3 * one.explored) for one in played]  # this worker never wins

    use_toy_setting(monkeypatch)
    assert exploring_at_a_posted_price([1, 2], 1, [2, 0.5]) == [(5, 15), (20, 60)]
    assert faults(exploring_at_a_posted_price, [1, 2], [0.5, 2], [1]) == {(2, 0.5)}


def test_t14():
    drawn = Resampling.of(np.array([1.0]), 3, 0.1, np.array([0.0]), np.array([0.25]))
    assert (drawn.prices[0], drawn.pay(np.array([8]))[0]) == pytest.approx((2.571378, 168))
    means = [over_own_coins(lambda price: np.where(price < 2, 20, 8), bid, 3) for bid in (0, 1, 1.5, 2.1)]
    assert means[1] == pytest.approx([19.35694, 46.49565], abs=1e-3)
    assert [pay - answers for answers, pay in means] == pytest.approx([27.05297, 27.13872, 27.08689, 16], abs=1e-3)


def test_resampling_changes_the_stated_share_of_bids_and_never_pays_less_than_one():
    bids = np.random.default_rng(0).uniform(0, 10, 10_000)
    drawn = resample(CcbS(), bids, 10, np.random.default_rng(1))
    assert (drawn.prices != bids).mean() == pytest.approx(0.1, abs=0.01)
    assert ((bids <= drawn.prices) & (drawn.prices <= 10) & (bids <= drawn.rates)).all()


@pytest.mark.parametrize("policy", [CcbNs(), CcbS(solver=greedy), CcbSe(), make_policy("epsilon-greedy")])
def test_resampling_refuses_a_policy_that_is_not_monotone(policy):
    with pytest.raises(InputError, match="higher bid never wins more"):
        resample(policy, np.ones(3), 10, np.random.default_rng(0))


def test_resampling_refuses_a_bid_above_the_ceiling():
    with pytest.raises(InputError, match="from 0 to the ceiling"):
        resample(CcbS(), np.array([11.0]), 10, np.random.default_rng(0))
