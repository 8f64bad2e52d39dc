"""The router plans for the budget that is left."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from labelsure.policies.adaptive import Adaptive
from tests.core.crowds import Job

EASY, USUAL, HARD = (0.99,), (0.92, 0.9, 0.85), (0.85, 0.8)


class Unaware(Adaptive):
    """Plans as if there were no budget."""

    def decide(self, view):
        return super().decide(replace(view, budget_left=np.inf))


def start(accuracies, seed, budget=None, policy=Adaptive):
    job = Job(3000, seed=seed)
    return job, job.campaign(job.workers(*accuracies), budget=budget, policy=policy())


def results(accuracies, budget=None, policy=Adaptive, runs=8):
    return [Job.finish(*start(accuracies, seed, budget, policy)) for seed in range(runs)]


@cache
def usual_bill(accuracies):
    return round(np.mean([result.cost for result in results(accuracies)]))


def settled(results):
    return np.mean([label is not None for result in results for label in result.labels.values()])


def test_an_ample_budget_changes_nothing():
    for free, capped in zip(results(USUAL, runs=3), results(USUAL, 3000, runs=3), strict=True):
        assert (capped.labels, capped.cost, capped.remark) == (free.labels, free.cost, None)


def test_a_budget_a_little_under_the_usual_bill_is_enough_more_often():
    def finished(policy):
        runs = [run for crowd in (EASY, USUAL) for run in results(crowd, 0.9 * usual_bill(crowd), policy, runs=12)]
        return sum(run.assured for run in runs)

    assert finished(Adaptive) >= finished(Unaware) + 6


@pytest.mark.parametrize("accuracies", [EASY, USUAL, HARD])
def test_a_hopeless_budget_settles_more_tasks(accuracies):
    budget = usual_bill(accuracies) // 3
    assert settled(results(accuracies, budget)) > 1.3 * settled(results(accuracies, budget, Unaware))


def test_a_budget_that_the_usual_pilot_would_use_up_settles_more_than_the_expert_could():
    assert settled(results(EASY, 12)) * 3000 > 2 * 12


@pytest.mark.parametrize("accuracies", [EASY, USUAL, HARD])
def test_a_hopeless_budget_is_named_early_and_can_be_raised_at_little_cost(accuracies):
    budget, bills = usual_bill(accuracies) // 4, []
    for seed in range(8):
        job, campaign = start(accuracies, seed, budget)
        for _ in range(3):
            for request in campaign.ask():
                job.answer(campaign, request)
        early = campaign.result()
        assert early.cost < budget / 3
        assert early.remark.startswith(f"A budget of {budget}.00 is unlikely to be enough")
        assert not job.finish(campaign).assured
        campaign.set_budget(None)
        result = job.finish(campaign)
        assert result.assured
        assert result.remark is None
        bills.append(result.cost)
    assert np.mean(bills) < 1.15 * usual_bill(accuracies)


def test_a_job_for_the_expert_alone_is_warned_before_any_answer():
    job = Job(30)
    campaign = job.campaign(job.workers(0.9), budget=10)
    campaign.ask()
    assert "is likely to be 30.00." in campaign.result().remark
