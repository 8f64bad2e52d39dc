"""The allocation rules, on realizations fixed in advance."""

import math

import pytest

from labelsure.paper import exact, greedy
from labelsure.policies.paper.ccb_ns import CcbNs
from labelsure.policies.paper.ccb_s import CcbS
from labelsure.policies.paper.ccb_se import CcbSe
from tests.paper.worlds import Printed, play, random_world, use_toy_setting

STOPS = {"plain": {"deadline": math.inf}, "margin": {"deadline": math.inf, "margin": 0.1}, "slack": {"slack": 2}}
STOPS |= {"deadline": {}, "margin and deadline": {"margin": 0.1}}
each_stop = pytest.mark.parametrize("stop", STOPS.values(), ids=STOPS)


def toy(policy, need, solver=exact):
    return policy(constraint=Printed(need), solver=solver, deadline=math.inf)


@pytest.mark.parametrize(("policy", "answers"), [(CcbS, [13, 20, 13]), (CcbNs, [13, 20, 5]), (CcbSe, [13, 20, 5])])
def test_t8(monkeypatch, policy, answers):
    use_toy_setting(monkeypatch, nested=policy is CcbSe)
    played = play(toy(policy, 0.2), ["1" * 20, "1101101111" + "1" * 10, "1" * 20], [2, 1, 3])
    assert (played.answers, played.explored, played.team) == (answers, 13, {2})


def test_t9_ccb_s_is_not_monotone_with_the_greedy_solver(monkeypatch):
    use_toy_setting(monkeypatch)
    rows = ["111111", "010101", "100000"]
    low, high = (play(toy(CcbS, 0.2, greedy), rows, [60, 50, bid]) for bid in (12, 20))
    assert (low.answers, low.explored, low.team, high.answers) == ([6, 5, 5], 5, {1}, [6, 6, 6])
    assert [play(toy(CcbS, 0.2), rows, [60, 50, bid]).answers for bid in (12, 20)] == [[6, 6, 6]] * 2


def test_t10_ccb_ns_is_not_monotone(monkeypatch):
    use_toy_setting(monkeypatch)
    low, high = (play(toy(CcbNs, 0.1), ["1111000", "1011010", "1111011"], [bid, 2, 5]) for bid in (4, 6))
    assert (low.asked[4:], low.answers[0]) == ([{1, 2}, {2, 3}, {2, 3}], 5)
    assert (high.asked[4:], high.answers[0]) == ([{2, 3}, {1, 2}, {1, 2, 3}], 6)


@pytest.mark.parametrize(("tail", "payment"), [("1", 49), ("0", 60)])
def test_t12_a_winners_payment_is_not_in_the_log(monkeypatch, tail, payment):
    use_toy_setting(monkeypatch)
    rows = ["1" * 20, "11110" + tail * 15]
    honest, *higher = (play(toy(CcbS, 0.2), rows, [bid, 2]) for bid in (1, 1.5, 2.5))
    assert (honest.answers, honest.explored, honest.team) == ([20, 5], 5, {1})
    assert honest.answers[0] + sum(played.answers[0] for played in higher) == payment


@each_stop
def test_exact_elimination_ends_as_ccb_s_does_and_asks_less(stop):
    saved = 0
    for seed in range(12):
        world = random_world(seed, 6, 1000)
        plain, frugal = play(CcbS(**stop), *world), play(CcbSe(solver=exact, **stop), *world)
        assert (frugal.explored, frugal.team) == (plain.explored, plain.team)
        saved += sum(plain.answers) - sum(frugal.answers)
    assert saved > 0 or stop == STOPS["margin and deadline"]  # which is too short for anyone to be dropped


@each_stop
@pytest.mark.parametrize("policy", [CcbS, CcbSe])
def test_a_higher_bid_never_wins_more_tasks(policy, stop):
    fell = 0
    for seed in range(5):
        rows, prices = random_world(seed, 4, 400, lowest=0.85)
        answers = [play(policy(solver=exact, **stop), rows, [bid, *prices[1:]]).answers[0] for bid in range(0, 9, 2)]
        assert answers == sorted(answers, reverse=True)
        fell += answers[0] > answers[-1]
    assert fell
