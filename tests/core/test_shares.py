"""The intervals for the error rate and the classes' shares hold, whatever the workers and the router do."""

import numpy as np
import pytest
from scipy.stats import binomtest

import labelsure
from labelsure import Worker
from labelsure.assurance.intervals import net_exposure_range
from labelsure.job.estimate import Estimate
from labelsure.policies import Decision, Policy, Release
from tests.core.crowds import Job


def holds(estimate, true):
    return estimate.low - 1e-9 <= true <= estimate.high + 1e-9


def assert_covered(hits):
    """A row for each run, and a column for each interval."""
    for column in np.transpose(hits):
        assert binomtest(int((~column).sum()), len(column), 0.05, alternative="greater").pvalue > 0.001


def covers(result, truth, delivered):
    shares = [holds(share, np.mean(truth == label)) for label, share in result.shares.items()]
    return [holds(result.error_rate, np.mean(truth != delivered)), *shares]


def delivered(result):
    return np.array([-1 if label is None else label for label in result.frame["label"]])


class Releasing(Policy):
    """Releases given labels a few at a time, and stops at the last strike or the first look that suits it."""

    name = "releasing"

    def __init__(self, labels, strikes, step, stops=lambda view: False):
        self.labels, self.strikes, self.step, self.stops = labels, strikes, step, stops

    def decide(self, view):
        tasks = np.flatnonzero(view.undecided)[: self.step]
        return Decision() if self.stops(view) else Decision(release=Release(tasks, self.labels[tasks], self.strikes))


@pytest.mark.parametrize("minus", [0, 0.4, 1])
def test_the_bounds_hold_at_every_moment_at_once(minus):
    rng, runs, picks = np.random.default_rng(0), 2000, 150
    negative = rng.random((runs, picks)) < minus
    exposures = rng.exponential(size=(runs, picks + 1)).cumsum(1) * (1 - 2 * minus)
    low, high = net_exposure_range((~negative).cumsum(1).ravel(), negative.cumsum(1).ravel(), 0.05)
    moments = exposures[:, :-1].ravel(), exposures[:, 1:].ravel()  # just after each pick, and just before the next
    missed = np.any([(each < low) | (each > high) for each in moments], 0).reshape(runs, picks).any(1)
    assert 0.01 < missed.mean() < 0.05


@pytest.mark.parametrize(
    ("shares", "missed"), [([0.87, 0.13], 0.25), ([0.99, 0.01], 1), ([0.6, 0.38, 0.02], 0.5), ([0.5, 0.5], 0.3)]
)
def test_they_hold_with_the_router_when_all_workers_miss_the_same_tasks(shares, missed):
    hits = []
    for seed in range(25):
        job = Job(2000, len(shares), seed, shares)
        seen = np.where((job.truth == len(shares) - 1) & (job.rng.random(2000) < missed), 0, job.truth)
        result = job.label([job.reading(f"w{i}", seen, price=0.005) for i in range(2)])
        hits.append(covers(result, job.truth, delivered(result)))
    assert_covered(hits)


def test_they_correct_the_count_of_a_small_class_and_are_narrow_enough_to_show_it():
    errors, counted, excluded = [], [], []
    for seed in range(20):
        job = Job(10_000, seed=seed, shares=[0.866, 0.134])
        seen = job.truth * (job.rng.random(10_000) > 0.27)
        result = job.label([], policy=Releasing(seen, 45, 10_000))
        errors.append(result.shares[1].value - job.truth.mean())
        counted.append(delivered(result).mean() - job.truth.mean())
        excluded.append(not holds(result.shares[1], delivered(result).mean()))
        assert result.shares[1].high - result.shares[1].low < 0.045
    assert np.mean(counted) < -0.03
    assert abs(np.mean(errors)) < 0.004
    assert all(excluded)


@pytest.mark.parametrize("stops", [lambda view: False, lambda view: view.strikes < view.released / 60 - 2])
def test_they_hold_when_the_audit_ends_on_bad_luck_or_on_good(stops):
    hits = []
    for seed in range(150):
        job = Job(600, seed=seed)
        result = job.label([], max_error=0.1, policy=Releasing(job.sheet(0.85), 8, 100, stops))
        hits.append(covers(result, job.truth, delivered(result)))
    assert_covered(hits)


@pytest.mark.parametrize("wrong", [0.01, 0.04, 0.08])
def test_they_hold_when_the_router_takes_later_looks(wrong):
    hits, looks = [], set()
    for seed in range(40):
        job = Job(3000, seed=seed)
        seen = job.truth * (job.rng.random(3000) > 2 * wrong)
        result = job.label([], answers=[(task, "vendor", label) for task, label in enumerate(seen.tolist())])
        hits.append(covers(result, job.truth, delivered(result)))
        looks.add(result.outcome.plan.current)
    assert len(looks) > 1
    assert_covered(hits)


def test_they_count_identical_rows_and_leave_skips_out_of_every_class():
    hits, errors = [], []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        truth = rng.choice([-1, 0, 1], 500, p=[0.04, 0.8, 0.16])
        seen = np.where(rng.random(500) < 0.3, 0, truth).clip(0)
        rows = np.repeat(np.arange(500), np.where(seen != truth, rng.choice([1, 4, 40], 500, p=[0.3, 0.65, 0.05]), 2))
        expert = Worker("lead", 1, lambda tasks, truth=truth: [None if x < 0 else x for x in truth[tasks].tolist()])
        policy = Releasing(seen, 25, 500)
        result = labelsure.label(rows.tolist(), labels=[0, 1], expert=expert, max_error=0.15, policy=policy, seed=seed)
        hits.append(covers(result, truth[rows], delivered(result)))
        errors.append([result.shares[label].value - np.mean(truth[rows] == label) for label in (0, 1)])
    assert_covered(hits)
    assert np.abs(np.mean(errors, 0)).max() < 0.006


def test_an_interval_that_ends_above_the_promise_is_explained():
    job = Job(2000)
    loose, tight = (job.label([], policy=Releasing(job.truth, strikes, 2000)) for strikes in (1, 20))
    assert tight.error_rate.high < 0.05 < loose.error_rate.high
    assert ("separate, tighter" in str(loose), "separate, tighter" in str(tight)) == (True, False)


def test_they_are_exact_if_the_expert_saw_every_task_and_absent_without_a_promise():
    job = Job(40)
    result = job.label([])
    assert (result.error_rate, result.shares[1]) == ((0, 0, 0), (job.truth.mean(),) * 3)
    assert "error rate" not in str(result)
    for options in {"policy": "majority"}, {"budget": 3}:
        result = job.label(job.workers(0.9), **options)
        assert (result.error_rate, result.shares) == (None, None)


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (Estimate(0.134, 0.1139, 0.1561), "13.4% (11.3% to 15.7%)"),
        (Estimate(0.002, 0.00118, 0.00311), "0.20% (0.11% to 0.32%)"),
        (Estimate(0, 0, 0.07), "0.0% (0.0% to 7.0%)"),
        (Estimate(0, 0, 0), "0.0% (exact)"),
    ],
)
def test_a_printed_interval_is_rounded_outwards(estimate, text):
    assert str(estimate) == text
