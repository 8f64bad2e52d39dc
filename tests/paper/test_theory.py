import numpy as np
import pytest
from scipy.stats import binomtest

from labelsure.paper import Squared, theory
from labelsure.paper.confidence import interval, radius
from tests.paper.worlds import Printed


def test_t3_intervals():
    lower, upper = interval(np.array([9, 90, 700, 20, 0]), np.array([10, 100, 1000, 20, 0]), 0.005)
    assert lower == pytest.approx([0.345090, 0.742106, 0.637802, 0.658927, 0], abs=1e-6)
    assert upper == pytest.approx([0.999955, 0.978614, 0.757629, 1, 1], abs=1e-6)
    assert radius(100, 0.005) == pytest.approx(0.222637, abs=1e-6)


def test_t4_a_perfect_worker():
    answers = np.arange(1, 200)
    assert answers[interval(answers, answers, 0.005)[0] >= 0.9][0] == 94


@pytest.mark.parametrize("answers", [1, 2, 30, 1000, 10**7])
@pytest.mark.parametrize("risk", [0.5, 1e-12])
def test_an_interval_surrounds_the_share_within_the_radius(answers, risk):
    right = np.linspace(0, answers, 50).astype(int)
    for end, side in zip(interval(right, np.full(50, answers), risk), (-1, 1), strict=True):
        assert (side * (end - right / answers) >= 0).all()
        assert (side * (end - right / answers) <= radius(answers, risk)).all()


def test_intervals_hold_at_all_times_and_the_printed_ones_do_not():
    right, answers = (np.random.default_rng(0).random((500, 1000)) < 0.6).cumsum(axis=1), np.arange(1, 1001)
    lower, upper = interval(right.ravel(), np.tile(answers, 500), 0.05)
    missed = ((lower > 0.6) | (upper < 0.6)).reshape(500, -1).any(axis=1).sum()
    printed = (abs(right / answers - 0.6) > np.sqrt(np.log(2 / 0.05) / (2 * answers))).any(axis=1).sum()
    assert 0 < missed <= 25
    assert binomtest(printed, 500, 0.05, alternative="greater").pvalue < 0.01


def test_t5_exploration_bounds():
    assert theory.precision(Printed(), 0.01, 10) == pytest.approx(0.00301510, abs=1e-8)
    assert theory.printed_exploration_bound(0.1, 10, 0.05) == pytest.approx(1198.29, abs=0.01)
    assert theory.exploration_bound(0.1, 10, 0.05) == 2636
    assert theory.exploration_bound(0.5 / (2 * 5), 10, 0.05) == 11_735  # 5 workers share a margin of 0.5 in weight


def test_t15_lower_bounds():
    assert theory.answers_to_tell_apart(0.8, 0.7, 0.05) == pytest.approx(102.98, abs=0.01)
    assert theory.printed_lower_bound(0.1, 10_000) == pytest.approx(921.03, abs=0.01)


def test_separation():
    assert theory.separation(Squared(), np.array([1, 0.75, 0.4]), 0.55) == pytest.approx(0.55 - np.exp(-1.25 / 2))
    assert theory.separation(Squared(), np.full(13, 0.9), 0.05) is None


def test_regret_blends_cost_and_penalty():
    assert theory.regret(100, 0.1, 5000) == pytest.approx(590)
