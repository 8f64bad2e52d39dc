"""The figures beside the promise are near the truth, and their intervals hold it."""

import numpy as np
import pytest

from labelsure import InputError
from labelsure.codes import Settled
from labelsure.job.target import Target
from tests.core.crowds import Job, TextJob


@pytest.mark.parametrize("labels", [2, 5, 60])
def test_accuracies_are_unbiased_and_within_their_intervals(labels):
    gaps, covered = [], []
    for seed in range(15):
        job = Job(3000, labels, seed)
        ease = np.where(job.rng.random(3000) < 0.2, 0.7, 1)  # so that a second opinion meets the harder tasks
        prices = {0.85: 0.002, 0.88: 0.005, 0.99: 0.05, 0.55: 0.05}
        workers = [job.workers(accuracy * ease, price=price)[0] for accuracy, price in prices.items()]
        result = job.label(workers)
        uses = [result.workers[worker.name] for worker in workers]
        true = [np.mean(job.sheets[worker.name] == job.truth) for worker in workers]
        gaps.append([use.accuracy - accuracy for use, accuracy in zip(uses, true, strict=True)])
        covered += [use.accuracy_range[0] <= x <= use.accuracy_range[1] for use, x in zip(uses, true, strict=True)]
    assert np.abs(np.mean(gaps, 0)).max() < 0.04
    assert np.mean(covered) > 0.85


def test_the_audit_shows_mistakes_that_two_workers_share():
    gaps = []
    for seed in range(8):
        job = Job(20_000, seed=seed)
        shared = job.sheet(0.96)
        copy = np.where(job.rng.random(20_000) < 0.85, shared, 1 - shared)
        result = job.label([job.reading("first", copy, price=0.001), job.reading("second", shared, price=0.005)])
        use, true = result.workers["first"], np.mean(copy == job.truth)
        gaps.append(use.accuracy - true)
        assert use.accuracy_range[0] - 0.005 <= true <= use.accuracy_range[1] + 0.005
    assert abs(np.mean(gaps)) < 0.007


def test_a_worker_with_two_answers_is_shown_neither_as_perfect_nor_as_hopeless():
    job = Job(3000)
    held = [
        (task, name, int(job.truth[task]) ^ wrong) for name, wrong in (("lucky", 0), ("unlucky", 1)) for task in (0, 1)
    ]
    uses = job.label(job.workers(0.9, 0.85, 0.8), answers=held).workers
    assert 0.3 < uses["unlucky"].accuracy < uses["lucky"].accuracy < 0.95
    assert uses["unlucky"].accuracy_range[1] - uses["unlucky"].accuracy_range[0] > 0.6


def test_accuracies_hold_when_the_text_settles_some_tasks():
    gaps, covered = [], []
    for seed in range(5):
        job = TextJob(3000, seed=seed)
        result = job.label(job.workers(0.9, 0.8, price=0.1))
        assert result.by_text.tasks > 0
        for name in "w0", "w1":
            use, true = result.workers[name], np.mean(job.sheets[name] == job.truth)
            gaps.append(use.accuracy - true)
            covered.append(use.accuracy_range[0] <= true <= use.accuracy_range[1])
    assert abs(np.mean(gaps)) < 0.04
    assert np.mean(covered) >= 0.9


def test_the_estimated_error_follows_the_true_one_in_runs_that_use_every_strike():
    pairs = []
    for seed in range(25):
        job = Job(3000, seed=seed)
        result = job.label(job.workers(0.8, 0.75))
        if result.outcome.struck.sum() == result.outcome.plan.strikes:
            pairs.append((result.estimated_error, job.wrong(result) / 3000))
    estimated, true = np.transpose(pairs)
    assert len(pairs) > 10
    assert estimated.mean() == pytest.approx(true.mean(), rel=0.15)
    assert np.corrcoef(estimated, true)[0, 1] > 0.3


@pytest.mark.parametrize("labels", [2, 5])
def test_each_released_labels_chance_of_being_wrong_is_calibrated(labels):
    risks, wrong = [], []
    for seed in range(12):
        job = Job(4000, labels, seed)
        ease = np.where(job.rng.random(4000) < 0.2, 0.65, 1)
        outcome = job.label(job.workers(*(q * ease for q in (0.97, 0.93, 0.88, 0.8))), max_error=0.1).outcome
        released = np.flatnonzero(outcome.settled == Settled.RELEASED)
        risks.extend(outcome.estimates.risks(released))
        wrong.extend(outcome.labels[released] != job.truth[released])
    fifths = np.array_split(np.argsort(risks), 5)
    predicted, true = ([np.take(values, fifth).mean() for fifth in fifths] for values in (risks, wrong))
    assert true == pytest.approx(predicted, rel=0.25, abs=0.02)
    assert true[-1] > 2 * true[0]


def test_a_confidence_that_rounds_to_one_is_refused():
    with pytest.raises(InputError, match="under 1"):
        Target.of(0.05, "99.999999999999999999%")
