"""What the router has learned can be worked out again from the view."""

from dataclasses import replace

import numpy as np
import pytest

from labelsure.policies import Policy
from labelsure.policies.adaptive import Adaptive, RouterSettings
from labelsure.policies.adaptive.knowledge import Knowledge
from tests.core.crowds import Job


class Recorded(Adaptive):
    def __init__(self):
        super().__init__()
        self.steps = []

    def decide(self, view):
        decision = super().decide(view)
        changing = {name: getattr(view, name).copy() for name in ("undecided", "expert_labels")}
        self.steps.append((replace(view, **changing), decision))
        return decision


class Restarted(Policy):
    name = "restarted"

    def decide(self, view):
        return Adaptive().decide(view)


def crowd(job):
    ease = np.where(job.rng.random(len(job.tasks)) < 0.15, 0.5, 1)
    return job.workers(*(accuracy * ease for accuracy in (0.97, 0.93, 0.9, 0.85, 0.6)))


@pytest.fixture(scope="module")
def steps():
    job, policy = Job(4000, 3), Recorded()
    job.label(crowd(job), policy=policy)
    return policy.steps[1:]


def learned(*views, **settings):
    knowledge = Knowledge(views[0], RouterSettings(**settings))
    for view in views:
        knowledge.update(view)
    return knowledge.model


def deeds(decision):
    asked = {pair for ask in decision.asks for pair in zip(ask.tasks.tolist(), ask.workers.tolist(), strict=True)}
    return asked | set(decision.release.tasks.tolist() if decision.release else [])


def test_a_new_instance_finds_the_same_model_and_optimism(steps):
    views = [view for view, _ in steps]
    running, restarted = learned(*views), learned(views[-1])
    np.testing.assert_equal(restarted.parameters, running.parameters)
    assert restarted.optimism == running.optimism != 1


def test_a_new_instance_decides_nearly_the_same(steps):
    pairs = [(deeds(decision), deeds(Adaptive().decide(view))) for view, decision in steps]
    assert sum(len(old & new) for old, new in pairs) > 0.95 * sum(len(old | new) for old, new in pairs)


def test_a_restart_repeats_only_the_last_fits(steps, monkeypatch):
    knowledge, fits = Knowledge(view := steps[-1][0], RouterSettings(replayed_rounds=4)), []
    fit = knowledge.model.refit
    monkeypatch.setattr(knowledge.model, "refit", lambda order: (fits.append(len(knowledge.model.index)), fit(order)))
    knowledge.update(view)
    assert view.round > 10
    assert (len(fits), fits[-1]) == (4, len(view.answers.task))


def test_a_worker_who_joins_changes_little_of_what_is_known():
    def model(*newcomers):
        job, policy = Job(4000, 3), Recorded()
        campaign = job.campaign(crowd(job), policy=policy)
        for _ in range(12):
            for request in campaign.ask():
                job.answer(campaign, request)
        for worker in job.workers(*newcomers):
            campaign.add_worker(worker)
        campaign.ask()
        return learned(policy.steps[-1][0])

    before, after = model(), model(0.9)
    assert after.optimism == pytest.approx(before.optimism, rel=0.01)
    assert abs(before.optimism - 1) > 0.03
    np.testing.assert_allclose(after.accuracies[:-1], before.accuracies, atol=0.003)


def test_a_restart_in_every_round_costs_no_more():
    def bill(seed, policy):
        job = Job(3000, 3, seed)
        return job.label(crowd(job), policy=policy).cost

    assert sum(bill(seed, Restarted()) for seed in range(4)) < 1.05 * sum(bill(seed, Adaptive()) for seed in range(4))
