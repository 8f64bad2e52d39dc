import pickle
from dataclasses import replace

import numpy as np
import pytest

from labelsure.experiments.environment import Environment, Offer, run_policy
from labelsure.job.money import UNIT
from labelsure.job.target import Target
from labelsure.policies import make_policy

TASKS = 2000
TARGET = Target.of(0.1)


def environment_of(offers, asked=None):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=TASKS)
    table = truth ^ (rng.random((len(offers), TASKS)) > 0.9)

    def answer(tasks, workers):
        if asked is not None:
            asked.extend(workers.tolist())
        return table[workers, tasks], None

    return Environment(truth, 2, 50 * UNIT, offers, np.full(len(offers), 0.9), answer)


def test_the_cost_is_the_price_of_every_answer_seen():
    asked = []
    run, _ = run_policy(
        environment_of([Offer(price * UNIT) for price in (1, 2, 3)], asked), make_policy("adaptive"), TARGET, 0
    )
    counts = np.bincount(asked, minlength=3)
    assert run.assured
    assert list(run.workers.answers) == list(counts)
    assert run.cost == counts @ [1, 2, 3] + 50 * run.expert_answers == sum(run.bill.values()) == run.cost_curve[-1]
    assert (np.diff(run.cost_curve) >= 0).all()
    assert len(pickle.dumps(run)) < 5000


def test_without_the_audit_nothing_is_assured():
    run, _ = run_policy(environment_of([Offer(UNIT)] * 3), make_policy("adaptive"), TARGET, 0, audited=False)
    assert not run.assured
    assert run.bill["audit"] == 0


def test_a_bidders_profit_is_pay_less_the_bid():
    offers = [Offer(5 * UNIT, bid=2 * UNIT), Offer(5 * UNIT, bid=6 * UNIT), Offer(UNIT)]
    run, _ = run_policy(environment_of(offers), make_policy("majority"), TARGET, 0)
    np.testing.assert_equal(run.workers.profit, [3 * TASKS, 0, np.nan])


def test_wrong_labels_are_counted_against_the_truth():
    environment = environment_of([Offer(UNIT)])
    liar = replace(environment, answer=lambda tasks, workers: (environment.truth[tasks] ^ (tasks < 123), None))
    assert run_policy(liar, make_policy("majority"), TARGET, 0)[0].wrong == 123


def test_accuracies_are_estimated():
    run, _ = run_policy(environment_of([Offer(UNIT)] * 3), make_policy("majority"), TARGET, 0)
    assert run.workers.estimated == pytest.approx([0.9] * 3, abs=0.03)
