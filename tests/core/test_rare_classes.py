"""A small class is delivered, though the error rate alone would let all of it go."""

import numpy as np
import pytest

from tests.core.crowds import FirstAnswer, Job


def skewed(seed, share=0.02, tasks=10_000):
    return Job(tasks, seed=seed, shares=[1 - share, share])


def recalls(job, result):
    delivered = np.array(list(result.labels.values()))
    return np.bincount(job.truth, delivered == job.truth) / np.bincount(job.truth)


def blind(job, share):
    """The answers of a worker who is right, except on this share of the last class."""
    return np.where((job.truth == job.labels[-1]) & (job.rng.random(len(job.truth)) < share), 0, job.truth)


@pytest.mark.parametrize(
    ("accuracies", "least", "dearest"), [([1], 1, 0.08), ([0.9, 0.95], 0.75, 0.12), ([0.9], 0.8, 0.25)]
)
@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_is_kept_cheaply_and_every_label_is_one_that_a_worker_gave(accuracies, least, dearest, seed):
    job = skewed(seed)
    result = job.label(job.workers(*accuracies, price=0.002))
    assert recalls(job, result)[1] >= least
    assert result.cost < dearest * len(job.tasks)
    given = {(answer.task, answer.label) for answer in result.answers}
    assert set(result.labels.items()) <= given


@pytest.mark.parametrize("slow", [False, True])
def test_perfect_held_labels_are_not_overwritten(slow):
    job = skewed(0)
    expert = job.reading("expert", job.truth, price=1, slow=slow)
    result = job.label(
        [], expert=expert, answers=[(task, "vendor", true) for task, true in enumerate(job.truth.tolist())]
    )
    assert job.wrong(result) == 0
    assert result.cost < 1000


def test_a_task_that_no_worker_can_take_goes_to_the_expert():
    job = skewed(0, tasks=3000)
    result = job.label(job.workers(1, tasks=range(2500)))
    assert {result.settled[task] for task in range(2500, 3000)} == {"expert"}


def test_a_worker_who_swaps_the_labels_is_still_of_use():
    job = Job(5000)
    result = job.label([], answers=[(task, "vendor", 1 - true) for task, true in enumerate(job.truth.tolist())])
    assert result.cost < 2500


@pytest.mark.parametrize(("second_opinion", "dearest"), [(True, 0.2), (False, 0.85)])
def test_a_class_that_the_cheap_worker_misses_is_paid_for(second_opinion, dearest):
    runs = []
    for seed in range(6):
        job = skewed(seed, 0.03)
        workers = [job.reading("cheap", blind(job, 0.8), price=0.002), *job.workers(0.98, price=0.05)]
        result = job.label(workers[: 1 + second_opinion])
        runs.append((recalls(job, result)[1], result.cost / len(job.tasks)))
    recall, cost = np.mean(runs, 0)
    assert recall >= 0.75
    assert cost < dearest


@pytest.mark.parametrize(
    ("share", "tasks", "accuracies", "slow"),
    [
        (0.02, 10_000, [1], False),
        (0.02, 10_000, [0.95, 0.97], False),
        (0.02, 10_000, [0.95, 0.97], True),
        (0.003, 30_000, [1], False),
    ],
)
def test_a_class_is_kept_when_all_workers_miss_the_same_half(share, tasks, accuracies, slow):
    runs = []
    for seed in range(10):
        job = skewed(seed, share, tasks)
        seen = blind(job, 0.5)
        sheets = [seen ^ (job.rng.random(tasks) > accuracy) for accuracy in accuracies]
        workers = [job.reading(f"w{i}", sheet, price=0.002, slow=slow) for i, sheet in enumerate(sheets)]
        result = job.label(workers, expert=job.reading("expert", job.truth, price=1, slow=slow))
        runs.append(recalls(job, result)[1])
    assert np.mean(runs) >= 0.75


@pytest.mark.parametrize(("share", "dearest"), [(0.003, 0.16), (0.0003, 0.06)])
def test_checks_for_a_small_class_are_few_and_a_handful_of_tasks_gets_none(share, dearest):
    job = skewed(0, share, 20_000)
    assert job.label(job.workers(1, price=0.002)).cost < dearest * len(job.tasks)


def test_nineteen_in_twenty_of_many_classes_are_kept():
    job = Job(15_000, 100)
    confused = (job.truth < 20) & (job.truth % 2 == 0) & (job.rng.random(len(job.truth)) < 0.5)
    result = job.label([job.reading("model", np.where(confused, job.truth + 1, job.sheet(0.99)), price=0.002)])
    assert np.sort(recalls(job, result))[5] >= 0.75


def test_a_poor_class_is_estimated_and_named():
    runs = []
    for seed in range(12):
        job = skewed(seed, 0.06)
        result = job.label([job.reading("cheap", blind(job, 0.5), price=0.002)], policy=FirstAnswer())
        rare, common = result.classes[1], result.classes[0]
        runs.append((rare.recall - recalls(job, result)[1], "poor labels for 1 " in str(result)))
        assert (rare.precision, common.recall, common.poor) == (1, 1, False)
    bias, named = np.mean(runs, 0)
    assert abs(bias) < 0.04
    assert named > 0.9
