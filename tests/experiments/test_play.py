import pickle
from dataclasses import replace

import numpy as np
import pytest

from labelsure.experiments.play import Crowd, Member, play
from labelsure.job.money import UNIT
from labelsure.job.target import Target
from labelsure.policies import make_policy

TASKS = 2000
TARGET = Target.of(0.1)


def crowd_of(members, asked=None):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=TASKS)
    table = truth ^ (rng.random((len(members), TASKS)) > 0.9)

    def answer(tasks, workers):
        if asked is not None:
            asked.extend(workers.tolist())
        return table[workers, tasks], None

    return Crowd(truth, 2, 50 * UNIT, members, np.full(len(members), 0.9), answer)


def test_the_cost_is_the_price_of_every_answer_seen():
    asked = []
    run, _ = play(crowd_of([Member(price * UNIT) for price in (1, 2, 3)], asked), make_policy("adaptive"), TARGET, 0)
    counts = np.bincount(asked, minlength=3)
    assert run.assured
    assert list(run.workers.answers) == list(counts)
    assert run.cost == counts @ [1, 2, 3] + 50 * run.expert_answers == sum(run.bill.values()) == run.cost_curve[-1]
    assert (np.diff(run.cost_curve) >= 0).all()
    assert len(pickle.dumps(run)) < 5000


def test_without_the_audit_nothing_is_assured():
    run, _ = play(crowd_of([Member(UNIT)] * 3), make_policy("adaptive"), TARGET, 0, audited=False)
    assert not run.assured
    assert run.bill["audit"] == 0


def test_a_bidders_profit_is_pay_less_the_bid():
    members = [Member(5 * UNIT, bid=2 * UNIT), Member(5 * UNIT, bid=6 * UNIT), Member(UNIT)]
    run, _ = play(crowd_of(members), make_policy("majority"), TARGET, 0)
    np.testing.assert_equal(run.workers.profit, [3 * TASKS, 0, np.nan])


def test_wrong_labels_are_counted_against_the_truth():
    crowd = crowd_of([Member(UNIT)])
    liar = replace(crowd, answer=lambda tasks, workers: (crowd.truth[tasks] ^ (tasks < 123), None))
    assert play(liar, make_policy("majority"), TARGET, 0)[0].wrong == 123


def test_accuracies_are_estimated():
    run, _ = play(crowd_of([Member(UNIT)] * 3), make_policy("majority"), TARGET, 0)
    assert run.workers.estimated == pytest.approx([0.9] * 3, abs=0.03)
