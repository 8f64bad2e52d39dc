"""A run that goes on from another's answers keeps its audit, and so its one chance of breaking the promise."""

import pickle

import numpy as np
import pytest
from scipy.stats import binomtest

import labelsure
from labelsure import RunError, Worker
from labelsure.codes import Settled
from labelsure.policies import Decision, Policy, Release
from tests.core.crowds import Job


def stopped(job, workers):
    partial = job.label(workers, budget=0.6 * job.label(workers).cost)
    assert not partial.assured
    assert len(partial.outcome.audit.tasks)
    job.asked.clear()
    return partial


@pytest.mark.parametrize(
    "keep", [lambda rows: rows, lambda rows: rows[::-1], lambda rows: pickle.loads(pickle.dumps(rows))]
)
def test_the_releases_and_coins_carry_over_in_any_order_of_tasks_and_labels(keep):
    job = Job(3000, 3)
    workers = job.workers(0.9, 0.85, 0.8)
    partial = stopped(job, workers)
    terms = job.terms(workers, answers=keep(partial.answers), labels=job.labels[::-1], seed=None)
    finished = labelsure.label(job.tasks[::-1], **terms)
    assert finished.assured
    assert finished.outcome.audit[:2] == partial.outcome.audit[:2]
    assert all(finished.labels[task] == label for task, label in partial.labels.items() if label is not None)
    assert not {(row.worker, row.task) for row in partial.answers} & set(job.asked)


def test_an_error_carries_the_audit_too():
    job = Job(3000)
    workers, expert = job.workers(0.9, 0.85), job.expert

    def tiring(tasks):
        assert len(job.asked) < 3000
        return expert.answer(tasks)

    with pytest.raises(RunError) as raised:
        job.label(workers, expert=Worker("expert", 1, tiring))
    campaign = job.campaign(workers, answers=raised.value.answers)
    assert (campaign.result().outcome.settled == Settled.RELEASED).any()
    assert job.finish(campaign).assured


@pytest.mark.parametrize("change", [{"max_error": 0.01}, {"confidence": 0.99}, {"policy": "majority"}])
def test_another_promise_gets_another_audit(change):
    job = Job(3000)
    workers = job.workers(0.9, 0.85)
    assert job.campaign(workers, answers=stopped(job, workers).answers, **change).result().outcome.plan is None


class Wrong(Policy):
    """Releases only wrong labels, at which the promise is exact."""

    name = "wrong"

    def decide(self, view):
        tasks = np.flatnonzero(view.undecided)
        return Decision(release=Release(tasks, np.ones_like(tasks)))


def test_going_on_does_not_add_to_the_risk():
    expert, broken = Worker("expert", 1, lambda tasks: [0] * len(tasks)), []
    job = {"tasks": range(100), "labels": [0, 1], "workers": [], "expert": expert, "policy": Wrong()}
    for seed in range(1000):
        result = labelsure.label(**job, max_error=0.1, confidence=0.7, budget=89, seed=seed)
        if not result.assured:
            result = labelsure.label(**job, max_error=0.1, confidence=0.7, answers=result.answers, seed=seed)
        broken.append(sum(result.labels.values()) > 10)
    assert binomtest(sum(broken), len(broken), 0.3).pvalue > 0.01


def test_a_blank_under_the_experts_name_is_not_yet_but_their_own_skip_stands():
    job = Job(20)
    result = job.label(
        [], answers=[(0, "expert", None), (1, "expert", float("nan")), labelsure.Answer(2, "expert", None)]
    )
    assert None not in result.labels.values()
    job.sheets["expert"][3] = None
    again = job.label([], answers=job.label([]).answers)
    assert (again.cost, again.unlabelled) == (0, 1)
    assert "1 task has no label" in again.promise
