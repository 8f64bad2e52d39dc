"""The router on tasks that each stand for several identical rows."""

import numpy as np
import pytest

from labelsure.codes import EXPERT, Settled
from labelsure.engine import Engine, Outcome, State, new_secret
from labelsure.engine import Job as Shape
from labelsure.job import money
from labelsure.job.target import Target
from labelsure.policies import make_policy
from tests.core.crowds import Job

TASKS = 3000


def run(job, sheets, rows, budget=None):
    """The outcome with workers at a fiftieth of the expert's price."""
    shape = Shape(len(job.tasks), len(job.labels), Target.of(0.05), weights=rows)
    engine = Engine(
        State(shape, money.UNIT, new_secret(str(job.seed))),
        make_policy("adaptive"),
        budget=budget and budget * money.UNIT,
    )
    for _ in sheets:
        engine.join(money.UNIT // 50)
    replies = np.array([*sheets, job.truth], np.int32)
    while len(ids := engine.ask()):
        asked = engine.state.requests.rows
        engine.tell(ids, replies[asked.worker[ids], asked.task[ids]])
    return Outcome.of(engine)


def mean_bill(rows, accuracies, runs=8):
    jobs = [Job(TASKS, seed=seed) for seed in range(runs)]
    return np.mean([run(job, [job.sheet(a) for a in accuracies], rows).spent for job in jobs]) / money.UNIT


@pytest.mark.parametrize("accuracies", [(0.92, 0.9, 0.85), (0.85, 0.8)])
def test_repeats_cost_no_more_than_the_distinct_tasks_alone(accuracies):
    alone = mean_bill(None, accuracies)
    assert mean_bill(np.full(TASKS, 3), accuracies) == pytest.approx(alone, rel=0.15)
    assert mean_bill(1 + 1000 // np.arange(1, TASKS + 1), accuracies) < 0.95 * alone


@pytest.mark.parametrize("seed", range(3))
def test_a_task_with_a_thousand_rows_goes_straight_to_the_expert(seed):
    job = Job(TASKS, seed=seed)
    outcome = run(job, [job.sheet(0.95), job.sheet(0.9)], np.where(np.arange(TASKS) < 2, 1000, 1))
    assert (outcome.settled[:2] == Settled.EXPERT).all()
    assert (outcome.answers.worker[outcome.answers.task < 2] == EXPERT).all()


def test_a_class_of_few_tasks_and_many_rows_is_kept():
    recalls = []
    for seed in range(12):
        job = Job(TASKS, seed=seed, shares=[0.99, 0.01])
        rows = np.where(job.truth == 1, 10, 1)
        blind = np.where(job.rng.random(TASKS) < 0.5, 0, job.truth)
        recalls.append(run(job, [blind, job.sheet(0.98)], rows).labels[job.truth == 1].mean())
    assert np.mean(recalls) >= 0.75


def test_a_hopeless_budget_settles_the_most_repeated_tasks_first():
    job = Job(TASKS)
    outcome = run(job, [job.sheet(0.95), job.sheet(0.9)], np.where(np.arange(TASKS) < TASKS - 5, 1, 1000), budget=40)
    assert not outcome.assured
    assert (outcome.settled[-5:] == Settled.EXPERT).all()
