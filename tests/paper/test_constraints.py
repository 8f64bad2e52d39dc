import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from labelsure import InputError
from labelsure.paper import CONSTRAINTS, Chernoff, ExactError, Linear, Squared, exact
from tests.paper.worlds import Printed

each_constraint = pytest.mark.parametrize("constraint", CONSTRAINTS.values(), ids=CONSTRAINTS)
quick = settings(max_examples=100, derandomize=True, deadline=None)
pairs_of_profiles = st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=1, max_size=7).map(np.array)


def true_error(votes, qualities):
    """By going through every pattern of right and wrong answers, with a coin for ties."""
    right = np.array(list(product([True, False], repeat=len(votes))))
    leads = np.where(right, 1, -1) @ votes
    return np.where(right, qualities, 1 - np.array(qualities)).prod(axis=1) @ np.where(
        abs(leads) < 1e-12, 0.5, leads < 0
    )


def majority_error(workers, quality):
    return binom.cdf((workers - 1) // 2, workers, quality) + binom.pmf(workers / 2, workers, quality) / 2


def test_t1_thresholds_and_weights():
    needs = [constraint.need(0.05) for constraint in (Linear(), Squared(), Chernoff())]
    assert needs == pytest.approx([17.974394, 5.991465, 2.302585], abs=1e-6)
    assert Chernoff().weights(np.array([0.7, 0.8, 0.9])) == pytest.approx([0.087177, 0.223144, 0.510826], abs=1e-6)


def test_t2_votes_come_from_lower_bounds():
    lower = np.array([0.9, 0.8, 0.7, 0.7])
    assert ExactError().error(lower) == pytest.approx(0.077)
    assert Chernoff().error(lower) == pytest.approx(0.2016)
    assert true_error(Linear().votes(lower), lower) == pytest.approx(0.1255)
    assert true_error(Chernoff().votes(lower), [0.9] * 4) == pytest.approx(0.028)


@pytest.mark.parametrize(
    ("quality", "needed"), [(0.7, [45, 38, 27, 17]), (0.8, [30, 17, 11, 7]), (0.9, [23, 10, 5, 3])]
)
def test_identical_workers_needed(quality, needed):
    constraints = Linear(), Squared(), Chernoff(), ExactError()
    assert [next(n for n in range(99) if c.holds(np.full(n, quality), 0.05)) for c in constraints] == needed


@pytest.mark.parametrize(("workers", "quality", "error"), [(180, 0.55, 0.089612), (899, 0.51, 0.274289)])
def test_linear_enforces_its_side_condition(workers, quality, error):
    assert majority_error(workers, quality) == pytest.approx(error, abs=1e-6)
    assert Printed().holds(np.full(workers, quality), 0.05)
    assert Linear().error(np.full(workers, quality)) > error


@each_constraint
@quick
@given(pairs_of_profiles)
def test_the_bound_at_lower_qualities_covers_the_true_error(constraint, profiles):
    lower, true = np.sort(profiles).T
    assert true_error(constraint.votes(lower), true) <= constraint.error(lower) + 1e-9


@each_constraint
@quick
@given(pairs_of_profiles)
def test_monotonicity(constraint, profiles):
    lower, higher = np.sort(profiles).T
    assert constraint.error(higher) <= constraint.error(lower) + 1e-9 <= constraint.error(lower[1:]) + 2e-9


@each_constraint
@quick
@given(pairs_of_profiles, st.sampled_from([1, 0.1, 0.001]))
def test_bounded_smoothness(constraint, profiles, reach):
    one, other = 0.5 + profiles.T / 2
    other = one + reach * (other - one)
    change = abs(constraint.error(one) - constraint.error(other))
    assert change <= constraint.smoothness(abs(one - other).max(), len(one)) + 1e-8


@each_constraint
def test_cheapest_against_brute_force(constraint):
    rng = np.random.default_rng(0)
    for _ in range(20):
        costs, qualities = rng.integers(1, 9, 6).astype(float), rng.uniform(0.4, 1, 6)
        sets = [np.array(members) for members in product([False, True], repeat=6)]
        least = min((costs[s].sum() for s in sets if constraint.holds(qualities[s], 0.45)), default=math.inf)
        chosen = constraint.cheapest(costs, qualities, 0.45, exact)
        assert least == (math.inf if chosen is None else costs[chosen].sum())


def test_enumeration_refuses_a_large_pool():
    with pytest.raises(InputError, match="at most 12"):
        ExactError().check(13)
