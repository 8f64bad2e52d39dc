"""The promise holds for hostile workers and hostile routers, and keeping it does not mean always asking the expert."""

import gc
from types import FunctionType, ModuleType

import numpy as np
import pytest
from scipy.stats import binomtest

from labelsure import RunError, Worker
from labelsure.auctions.sealed import Auction
from labelsure.codes import Purpose
from labelsure.engine import Engine, State, new_secret
from labelsure.policies import Ask, Decision, Looks, Policy, Release
from tests.core.crowds import Job


def blind_spot(job):
    seen = np.where(job.rng.random(len(job.tasks)) < 0.2, 1 - job.truth, job.truth)
    return [job.reading(f"w{i}", seen, price=0.01) for i in range(3)]


def turning_bad(job):
    def worker(name):
        given = []

        def answer(tasks):
            given.extend(tasks)
            return job.truth[tasks] if len(given) < len(job.tasks) / 3 else job.sheet(0.6)[tasks]

        return Worker(name, price=0.01, answer=answer)

    return [worker(f"w{i}") for i in range(3)]


def bad_tail(job):
    return job.workers(*[np.where(np.array(job.tasks) < 0.8 * len(job.tasks), 0.99, 0.05)] * 3, price=0.01)


def always_wrong(job):
    return [job.reading(f"w{i}", (job.truth + job.rng.integers(1, 3, len(job.tasks))) % 3, price=0.01) for i in (0, 1)]


@pytest.mark.parametrize("hostile", [blind_spot, turning_bad, bad_tail, always_wrong])
def test_hostile_workers_break_the_promise_no_more_often_than_stated(hostile):
    broken, runs = 0, 60
    for seed in range(runs):
        job = Job(600, 3 if hostile is always_wrong else 2, seed)
        result = job.label(hostile(job), max_error=0.08, confidence=0.9)
        assert result.assured
        broken += job.wrong(result) > 48
    assert binomtest(broken, runs, 0.1, alternative="greater").pvalue > 0.001


class Reckless(Policy):
    """Releases a wrong label for every task, in batches that overshoot the last strike."""

    name = "reckless"

    def __init__(self, truth, strikes):
        self.truth, self.strikes = truth, strikes

    def decide(self, view):
        tasks = np.flatnonzero(view.undecided)[:37]
        return Decision(release=Release(tasks, 1 - self.truth[tasks], self.strikes + 100 * view.released))


@pytest.mark.parametrize("strikes", [1, 6])
def test_the_worst_router_breaks_the_promise_exactly_as_often_as_stated(strikes):
    broken, runs = 0, 1000
    for seed in range(runs):
        job = Job(200, seed=seed)
        broken += job.wrong(job.label([], max_error=0.2, policy=Reckless(job.truth, strikes))) > 40
    assert binomtest(broken, runs, 0.05).pvalue > 0.001


class Greedy(Policy):
    """Releases only wrong labels, and takes one look after another until one lets too many through."""

    name = "greedy"

    def __init__(self, truth):
        self.truth = truth

    def decide(self, view):
        if view.standing.void_from is None:
            tasks = np.flatnonzero(view.undecided)[:37]
            return Decision(release=Release(tasks, 1 - self.truth[tasks], Looks((1, 2, 4, 8, 16), (1, 1, 1, 1, 1))))
        slipped = np.count_nonzero(view.expert_labels[view.releases[: view.standing.final]] < 0)
        return Decision(look=view.plan.current + 1 if slipped <= view.allowed else None)


def test_the_worst_use_of_several_looks_breaks_the_promise_exactly_as_often_as_stated():
    broken, runs = 0, 600
    for seed in range(runs):
        job = Job(200, seed=seed)
        broken += job.wrong(job.label([], max_error=0.2, confidence=0.75, policy=Greedy(job.truth))) > 40
    assert binomtest(broken, runs, 0.25).pvalue > 0.001


def test_a_router_can_reach_no_coin_and_no_bid():
    views = []

    class Spy(Policy):
        name = "spy"

        def decide(self, view):
            views.append(view)
            return Decision(release=Release(np.flatnonzero(view.undecided)[:100], np.zeros(100, int)))

    job = Job(200)
    job.label([job.reading("ana", job.truth, bid=0.123)], ceiling=0.5, policy=Spy())
    seen, queue = {}, list(views)
    while queue:
        thing = queue.pop()
        if id(thing) not in seen and not isinstance(thing, type | ModuleType | FunctionType):
            seen[id(thing)] = thing
            queue += [*gc.get_referents(thing), getattr(thing, "base", None)]
    assert len(seen) > 20
    assert not [thing for thing in seen.values() if isinstance(thing, bytes | Engine | State | Auction | Worker)]
    assert not [thing for thing in seen.values() if isinstance(thing, int | float) and thing in (0.123, 123 * 10**9)]
    with pytest.raises(ValueError, match="read-only"):
        views[0].expert_labels[0] = 1


@pytest.mark.parametrize(
    ("decision", "deed"),
    [
        (Decision(release=Release(np.array([0, 0]), np.array([0, 1]))), "already decided"),
        (Decision(release=Release(np.array([0]), np.array([7]))), "unknown task or label"),
        (Decision(release=Release(np.array([0]), np.array([0]), strikes=0)), "fewer than one strike"),
        (Decision(release=Release(np.array([0]), np.array([0]), Looks((2, 2), (1, 1)))), "do not rise"),
        (Decision(release=Release(np.array([0]), np.array([0]), Looks((1, 2), (2, -1)))), "no share of the risk"),
        (Decision(release=Release(np.array([0]), np.array([0]), Looks((1, 2), (1, 1))), look=0), "look that is past"),
        (Decision(look=1), "not in the plan"),
        (Decision([Ask(np.array([0]), np.array([0]), Purpose.ROUTING)]), "same task twice"),
        (Decision([Ask(np.array([9]), np.array([0]), Purpose.ROUTING)]), "beyond their limit"),
        (Decision([Ask.expert(np.array([0]))]), "already decided"),
    ],
)
def test_the_engine_refuses_what_a_router_may_not_do(decision, deed):
    class Stubborn(Policy):
        name = "stubborn"

        def decide(self, view):
            return decision

    job = Job(100)
    with pytest.raises(RunError, match=deed):
        job.label(job.workers(0.9, tasks=[0, 1]), policy=Stubborn())


def test_coins_are_fresh_without_a_seed_and_for_a_run_that_goes_on():
    def audited(**options):
        job = Job(400)
        result = job.label([], max_error=0.5, policy=Reckless(1 - job.truth, 10), **options)
        return [task for task, how in result.settled.items() if how == "audited"]

    assert new_secret() != new_secret()
    assert audited(seed=1) == audited(seed=1) != audited(seed=2)
    assert audited(seed=None) != audited(seed=None)
    assert audited(seed=1) != audited(seed=1, answers=[(0, "old", 1)])


def test_an_open_audit_leaves_the_result_not_assured():
    job = Job(400)
    campaign = job.campaign([], max_error=0.5, policy=Reckless(1 - job.truth, 10))
    (request,) = campaign.ask()
    result = campaign.result()
    assert not result.assured
    assert "Not assured" in result.promise
    assert all(result.labels[task] is None for task in range(request.tasks[0], 400))


def test_a_skipped_audit_is_a_strike_and_delivers_no_label():
    job = Job(400)
    job.expert = job.reading("expert", [None] * 400, price=1)
    result = job.label([], max_error=0.5, policy=Reckless(1 - job.truth, 3))
    audited = [task for task, how in result.settled.items() if how == "audited"]
    assert result.assured
    assert [result.labels[task] for task in audited] == [None] * 3
    assert sum(row.strikes for row in result.classes.values()) == 3
    assert {result.settled[task] for task in range(audited[-1] + 1, 400)} == {"expert"}
