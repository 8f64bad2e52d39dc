"""The paper's policies as users meet them: audited, and with workers who come and go."""

import numpy as np
import pytest

import labelsure
from labelsure import Campaign, InputError, Worker
from labelsure.paper import Additive, ExactError
from labelsure.policies import Policy, make_policy
from labelsure.policies.paper.ccb_ns import CcbNs
from labelsure.policies.paper.ccb_s import CcbS

SEPARATED = ["ccb-ns", "ccb-s", "ccb-se", "explore-then-auction"]
each_policy = pytest.mark.parametrize("policy", [*SEPARATED, "epsilon-greedy"])
each_separated = pytest.mark.parametrize("policy", SEPARATED)
GOOD = [0.97, 0.95, 0.95, 0.93, 0.92, 0.9, 0.9, 0.9, 0.6]


class World:
    """Worker i is named str(i). Simulated; `blind` is the share of tasks on which all are wrong."""

    def __init__(self, qualities=GOOD, tasks=3000, *, blind=0.0, bids=False, slow=False, limits=None):
        rng = np.random.default_rng(0)
        self.truth = rng.integers(2, size=tasks)
        right = (rng.random((len(qualities), tasks)) < np.array(qualities)[:, None]) & (rng.random(tasks) >= blind)
        self.said = {str(i): np.where(row, self.truth, 1 - self.truth) for i, row in enumerate(right)}
        self.said["expert"] = self.truth
        self.workers = [
            Worker(str(i), answer=self.answer(str(i)), slow=slow, tasks=(limits or {}).get(i), **{kind: 1 + i / 10})
            for i in range(len(qualities))
            for kind in ["bid" if bids else "price"]
        ]
        expert = Worker("expert", 50, self.answer("expert"), slow=slow)
        self.job = {"tasks": range(tasks), "labels": [0, 1], "workers": self.workers, "expert": expert, "seed": 0}

    def answer(self, name):
        return lambda tasks: self.said[name][tasks].tolist()

    def label(self, policy, **options):
        return labelsure.label(**self.job | options, policy=policy)

    def drive(self, campaign, meddle=lambda number, requests: requests):
        rounds = 0
        while requests := campaign.ask():
            rounds += 1
            for request in meddle(rounds, requests):
                campaign.tell(request.worker, request.tasks, self.answer(request.worker)(request.tasks))
        return rounds

    def check(self, result, *, most=0.5):
        assert result.assured
        assert (np.array(list(result.labels.values())) != self.truth).mean() <= 0.05
        assert result.cost <= most * 50 * len(self.truth)


class Restarting(Policy):
    name = "restarting"

    def __init__(self, policy):
        self.policy = policy

    def decide(self, view):
        return make_policy(self.policy).decide(view)


@each_policy
def test_an_ordinary_pool_is_assured_and_cheaper_than_the_expert(policy):
    world = World()
    result = world.label(policy)
    world.check(result)
    assert result.bill["audit"] > 0
    assert result.remark is None


@each_policy
def test_the_audit_keeps_the_promise_when_workers_err_together(policy):
    world = World([1.0] * 20, blind=0.12)
    result = world.label(policy)
    world.check(result, most=1.2)
    assert result.bill["routing"] > 0
    assert result.bill["left_to_expert"] > 0


@each_separated
@pytest.mark.parametrize(("qualities", "verdict"), [([0.6, 0.6], "Infeasible"), ([0.94, 0.94, 0.94], "Undecided")])
def test_a_pool_that_cannot_be_certified_is_reported_and_the_expert_does_the_rest(policy, qualities, verdict):
    world = World(qualities)
    result = world.label(policy)
    world.check(result, most=1.05)
    assert result.remark.startswith(verdict)
    assert result.remark in str(result)
    assert result.bill["left_to_expert"] > result.bill["routing"] == 0


@each_separated
def test_a_job_too_short_to_learn_from_is_undecided(policy):
    assert World(tasks=10).label(policy).remark.startswith("Undecided")


@each_policy
@pytest.mark.parametrize("options", [{"workers": []}, {"max_error": 0}, {"max_error": 0.5}, {"tasks": [0]}])
def test_odd_jobs_end_assured(policy, options):
    assert World(tasks=200).label(policy, **options).assured


@each_policy
@pytest.mark.parametrize("qualities", [GOOD, [0.94] * 3, [0.935] * 4], ids=["good", "undecided", "barely"])
def test_people_get_at_most_12_rounds(policy, qualities):
    world = World(qualities, 10_000, slow=True)
    campaign = Campaign(**world.job, policy=policy)
    assert world.drive(campaign) <= 12
    world.check(campaign.result(), most=1.05)


@pytest.mark.parametrize(("policy", "bids"), [*((p, False) for p in [*SEPARATED, "epsilon-greedy"]), ("ccb-s", True)])
def test_a_restart_before_every_decision_changes_nothing(policy, bids):
    world = World(bids=bids)
    assert world.label(Restarting(policy), ceiling=3).answers == world.label(policy, ceiling=3).answers


@each_policy
def test_workers_may_skip_leave_and_join_late(policy):
    world = World()
    world.said["1"] = np.full(3000, None)
    campaign = Campaign(**world.job | {"workers": world.workers[:-3]}, policy=policy)

    def meddle(number, requests):
        if number == 3:
            for worker in world.workers[-3:]:
                campaign.add_worker(worker)
        leaving = number == 5 or any(request.worker == "0" and len(request.tasks) > 1000 for request in requests)
        if leaving:
            campaign.withdraw("0")
        elif number == 7:
            campaign.restore("0")
        return [request for request in requests if not (leaving and request.worker == "0")]

    world.drive(campaign, meddle)
    world.check(campaign.result(), most=0.6)
    assert campaign.result().workers["7"].answers > 0


@each_policy
def test_each_half_of_a_job_gets_a_team_of_those_who_can_take_it(policy):
    world = World([0.97] * 10, limits={i: range(i // 5, 3000, 2) for i in range(10)})
    world.check(world.label(policy), most=1 if policy == "explore-then-auction" else 0.5)


def test_tasks_that_no_certified_team_can_take_go_to_the_expert():
    world = World(limits=dict.fromkeys(range(8), range(2500)))
    result = world.label("ccb-se")
    world.check(result, most=0.6)
    assert result.remark.startswith("Undecided")
    assert {result.settled[task] for task in range(2500, 3000)} == {"expert"}


@each_policy
def test_a_budget_raised_in_steps_is_kept_and_the_job_ends(policy):
    world = World()
    campaign = Campaign(**world.job, policy=policy)
    for budget in range(1234, 75_000, 4321):
        campaign.set_budget(budget)
        world.drive(campaign)
        assert campaign.result().cost <= budget
    world.check(campaign.result())


@each_separated
def test_answers_already_bought_are_not_bought_again(policy):
    world = World()
    whole = world.label(policy)
    stopped = world.label(policy, budget=0.7 * whole.cost)
    rest = world.label(policy, answers=stopped.answers)
    world.check(rest)
    assert stopped.cost + rest.cost < 1.15 * whole.cost


@each_policy
def test_more_than_two_classes_are_refused(policy):
    with pytest.raises(InputError, match=r"two classes.*adaptive"):
        World().label(policy, labels=[0, 1, 2])


@pytest.mark.parametrize("policy", ["ccb-s", "ccb-se"])
def test_bidders_get_explore_then_auction(policy):
    world = World(bids=True)
    result = world.label(policy, ceiling=3)
    world.check(result)
    assert result.answers == world.label("explore-then-auction", ceiling=3).answers
    winners = {int(name): use for name, use in result.workers.items() if use.answers == 3000}
    assert 0 < len(winners) < 8
    assert all(1 + i / 10 < use.cost / 3000 < 3 for i, use in winners.items())


@pytest.mark.parametrize("policy", ["ccb-ns", "epsilon-greedy"])
def test_bidders_are_refused_by_a_policy_that_is_not_monotone(policy):
    with pytest.raises(InputError, match="higher bid can win more work"):
        World(bids=True).label(policy, ceiling=3)


def test_an_auction_refuses_bidders_who_cannot_take_every_task():
    with pytest.raises(InputError, match="no bidder may have a limit"):
        World(bids=True, limits={0: range(10)}).label("ccb-s", ceiling=3)


def test_an_auctions_budget_must_cover_the_whole_job():
    world, most = World(bids=True), 3000 * (9 * 3 + 50)
    with pytest.raises(InputError, match=r"231,000\.00"):
        world.label("ccb-s", ceiling=3, budget=most - 1)
    world.check(world.label("ccb-s", ceiling=3, budget=most))


def test_the_exact_constraint_needs_fewer_workers_and_only_ccb_s_takes_it():
    world = World()
    result = world.label(CcbS(constraint=ExactError()))
    world.check(result)
    assert result.bill["routing"] < world.label("ccb-s").bill["routing"]
    with pytest.raises(InputError, match="adds up weights"):
        CcbNs(constraint=ExactError())


def test_a_constraint_of_ones_own():
    class AtLeastFour(Additive):
        unit = 4 / np.log(20)

        def weight(self, edges):
            return 1.001 * (edges > 0.5)

        def votes(self, qualities):
            return 1.0 * (qualities > 0.75)

        def smoothness(self, shift, workers):
            return 1.0

    result = World().label(CcbNs(constraint=AtLeastFour()))
    assert [name for name, use in result.workers.items() if use.answers > 2000] == ["0", "1", "2", "3"]


@pytest.mark.parametrize("options", [{"margin": 0.05}, {"margin": 0.01, "slack": 1}, {"deadline": 0}, {"risk": 1}])
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        World().label(CcbS(**options))
