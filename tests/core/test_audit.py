import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from labelsure.assurance import audit
from labelsure.assurance.risk import plan_for, risk_of
from labelsure.codes import OPEN, SKIPPED
from labelsure.job.target import Target

SECRET = b"s" * 32


@pytest.mark.parametrize(
    ("allowed", "strikes", "rate", "used"),
    [
        (0, 1, 0.950000, None),
        (100, 12, 0.157329, 0.64),
        (500, 10, 0.030592, 0.63),
        (500, 35, 0.083710, 0.77),
        (2500, 100, 0.044842, 0.85),
        (10000, 250, 0.026945, 0.90),
    ],
)
def test_the_rate_is_the_lowest_that_keeps_the_risk(allowed, strikes, rate, used):
    plan = plan_for((strikes,), (1,), allowed, 0.05, False)
    assert plan.rate == pytest.approx(rate, abs=5e-7)
    assert binom.cdf(strikes - 1, allowed + strikes, plan.rate) == pytest.approx(0.05)
    if used:
        assert strikes * (1 - plan.rate) / plan.rate / allowed == pytest.approx(used, abs=0.005)


def test_the_allowance_is_exact():
    assert Target.of(0.29).allowed(100) == 29
    assert Target.of("5%").allowed(19) == 0


@given(st.integers(0, 5000), st.integers(0, 3000))
@settings(derandomize=True, max_examples=50)
def test_a_coin_depends_only_on_its_position(start, count):
    whole = audit.coins(SECRET, 0, 8000, 0.3)
    assert np.array_equal(audit.coins(SECRET, start, start + count, 0.3), whole[start : start + count])


def test_coins_have_their_bias_and_differ_by_secret():
    heads = audit.coins(SECRET, 0, 200_000, 0.03)
    assert binomtest(int(heads.sum()), len(heads), 0.03).pvalue > 0.001
    both = heads & audit.coins(b"t" * 32, 0, 200_000, 0.03)
    assert binomtest(int(both.sum()), len(heads), 0.03**2).pvalue > 0.001


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ([0, 0, 0, 0], (0, 50, None)),
        ([0, 1, 0, 0], (1, 50, None)),
        ([0, OPEN, 1, 0], (1, 20, None)),
        ([1, 0, 1, 1], (2, 31, 31)),
        ([1, SKIPPED, 0, 0], (2, 21, 21)),
        ([1, OPEN, 1, 0], (2, 20, 31)),
        ([1, 1, OPEN, 0], (2, 21, 21)),
    ],
)
def test_releases_are_final_up_to_an_open_audit_or_the_last_strike(verdicts, expected):
    positions = np.array([10, 20, 30, 40])
    standing = audit.Plan((audit.Look(2, 0.1),)).standing(50, positions, *np.zeros((2, 4), int), np.array(verdicts))
    assert standing == audit.Standing(*expected)


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ([0, 0, 1, 0], (1, 50, None)),
        ([OPEN, OPEN, 1, OPEN], (1, 31, None)),
        ([1, 1, 1, 0], (2, 31, 31)),
        ([1, 1, 0, 0], (2, 50, 50)),
    ],
)
def test_a_later_look_takes_back_nothing_that_an_earlier_one_vouched_for(verdicts, expected):
    plan = audit.Plan((audit.Look(1, 0.1), audit.Look(2, 0.2)), current=1)
    positions, first_looks = np.array([10, 20, 30, 40]), np.array([1, 1, 0, 1])
    assert plan.standing(50, positions, first_looks, np.zeros(4, int), np.array(verdicts)) == expected


@pytest.mark.parametrize(("strikes", "allowed"), [((1, 2, 3, 5, 8, 13, 20), 40), ((6, 12, 24), 30), ((1, 2), 0)])
def test_the_looks_together_fail_exactly_as_often_as_the_risk(strikes, allowed):
    looks = plan_for(strikes, tuple(1 / each for each in strikes), allowed, 0.1, False).looks
    coins = np.random.default_rng(0).random((100_000, allowed + strikes[-1]))
    failed = np.any([(coins[:, : allowed + each] < rate).sum(1) < each for each, rate in looks], 0)
    assert binomtest(int(failed.sum()), len(failed), 0.1).pvalue > 0.001
    assert risk_of(looks, allowed, False) == pytest.approx(0.1)


def test_with_repeated_rows_the_risks_of_the_looks_are_added():
    looks = plan_for((1, 3, 9), (2, 1, 1), 100, 0.04, True).looks
    assert [binom.cdf(each - 1, 100 + each, rate) for each, rate in looks] == pytest.approx([0.02, 0.01, 0.01])
    assert risk_of(looks, 100, True) == pytest.approx(0.04)
