import numpy as np
import pandas as pd
import polars as pl
import pytest

import labelsure
from labelsure import InputError, RunError, Worker
from labelsure.policies import POLICIES
from tests.core.crowds import Job

EVERY_POLICY = pytest.mark.parametrize("policy", sorted(set(POLICIES) - {"explore-then-auction", "pass-or-fail"}))


@EVERY_POLICY
def test_the_bill_is_what_was_bought_and_nothing_is_bought_twice(policy):
    job = Job()
    half = job.workers(0.97, tasks=range(1000))
    skipper = job.reading("skipper", [None if task % 3 else true for task, true in enumerate(job.truth)], price=0.01)
    result = job.label([*job.workers(0.95, 0.9), *job.workers(0.8, price=0), *half, skipper], policy=policy)
    assert max(job.asked.values()) == 1
    assert all(task < 1000 for name, task in job.asked if name == half[0].name)
    assert result.cost == pytest.approx(job.bill)
    assert sum(result.bill.values()) == pytest.approx(job.bill)
    assert sum(use.cost for use in result.workers.values()) == pytest.approx(job.bill)
    assert sum(use.answers for use in result.workers.values()) == len(job.asked) == len(result.answers)
    assert result.assured == (policy != "majority")
    assert None not in result.labels.values()


@EVERY_POLICY
@pytest.mark.parametrize("budget", [0, 0.05, 7.77, 60])
def test_the_budget_is_never_exceeded_and_raising_it_goes_on(policy, budget):
    job = Job()
    campaign = job.campaign(job.workers(0.9, 0.9, 0.85), budget=budget, policy=policy)
    stopped = job.finish(campaign)
    assert stopped.cost <= budget
    assert not stopped.assured
    assert "budget" in stopped.reason
    campaign.set_budget(None)
    assert None not in job.finish(campaign).labels.values()
    assert campaign.done


@EVERY_POLICY
def test_the_order_of_answers_and_repeats_change_nothing(policy):
    job = Job(1000)
    workers = job.workers(0.93, 0.9, 0.85)
    campaign = job.campaign(workers, policy=policy)
    while requests := campaign.ask():
        pieces = [r._replace(tasks=r.tasks[i::3][::-1]) for r in requests for i in (0, 1, 2, 1) if r.tasks[i::3]]
        assert campaign.ask() == []
        for i in job.rng.permutation(len(pieces)):
            job.answer(campaign, pieces[i])
    assert campaign.result().answers == job.label(workers, policy=policy).answers


def test_the_result_says_how_each_task_was_settled():
    job = Job(3000, 3)
    result = job.label(job.workers(0.95, 0.85, 0.7))
    for task, how in result.settled.items():
        assert (("expert", task) in job.asked) == (how != "released")
        assert how == "released" or result.labels[task] == job.truth[task]
    audited = list(result.settled.values()).count("audited")
    assert sum(row.audits for row in result.classes.values()) == audited > 0
    assert result.workers["w0"].accuracy == pytest.approx(0.95, abs=0.04)
    assert result.promise.startswith("With 95% confidence, at most 150 of the 3,000 labels (5%) differ")


def test_withdrawn_work_goes_to_others_and_a_late_answer_is_still_paid():
    job = Job()
    campaign = job.campaign(job.workers(0.95, 0.95, 0.95))
    late = next(request for request in campaign.ask() if request.worker == "w0")
    campaign.withdraw("w0")
    before = job.finish(campaign)
    assert before.assured
    assert before.workers["w0"].answers == 0
    job.answer(campaign, late)
    job.answer(campaign, late)
    assert campaign.result().cost == pytest.approx(before.cost + late.price * len(late.tasks))
    assert campaign.result().labels == before.labels
    with pytest.raises(InputError, match="cannot be withdrawn"):
        campaign.withdraw("expert")


def test_workers_may_join_and_change_price_in_mid_job():
    job = Job(4000)
    campaign = job.campaign(job.workers(0.8, 0.8))
    for _ in range(4):
        for request in campaign.ask():
            job.answer(campaign, request)
    campaign.add_worker(*job.workers(0.98))
    campaign.set_price("w0", 0.9)
    used = job.finish(campaign).workers
    assert used["w2"].answers > 3000
    assert used["w0"].answers < 300


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series, iter])
def test_tasks_may_be_any_column(column):
    expert = Worker("lead", 1, lambda tasks: ["Spam " if "$" in task else "ham" for task in tasks])
    result = labelsure.label(column(["hi", "win $"]), labels=["spam", "ham"], workers=[], expert=expert)
    assert result.labels == {"hi": "ham", "win $": "spam"}


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"tasks": []}, "no tasks"),
        ({"tasks": [[1]]}, "ids or texts"),
        ({"tasks": pd.DataFrame({"task": [1]})}, "needs question="),
        ({"labels": ["x"]}, "from 2 to"),
        ({"labels": "xy"}, "must be a list"),
        ({"max_error": 5}, "0.05 or 5%"),
        ({"max_error": 0.95}, "write 0.05"),
        ({"confidence": 95}, "0.95 or 95%"),
        ({"budget": -1}, "budget must be"),
        ({"policy": "best"}, "Choose one of: adaptive"),
        ({"workers": [Worker("lead", 0, list)]}, "Two workers are named"),
        ({"workers": [Worker("ana", 0)]}, "no answer= function"),
        ({"workers": [Worker("ana", bid=1, answer=list)]}, "pass ceiling="),
        ({"workers": [Worker("ana", 0, list, tasks=["z"])]}, "None of the tasks="),
        ({"expert": Worker("lead", bid=1)}, "The expert must"),
        ({"answers": [("z", "ana", "x")]}, "not among the tasks"),
        ({"answers": [("a", "ana", "q")]}, "one of the labels"),
    ],
)
def test_bad_arguments_are_refused_with_the_next_step(change, hint):
    good = {"tasks": ["a", "b"], "labels": ["x", "y"], "workers": [], "expert": Worker("lead", 1, list)}
    with pytest.raises(InputError, match=hint):
        labelsure.label(**good | change)


def test_a_bad_tell_changes_nothing():
    job = Job(10)
    campaign = job.campaign([])
    (request,) = campaign.ask()
    for answers, hint in ([0] * 9, "gave 9 answers to 10"), ([0] * 9 + [5], "answered 5"), ([(0, 7)] * 10, "0 to 1"):
        with pytest.raises(InputError, match=hint):
            campaign.tell("expert", request.tasks, answers)
    with pytest.raises(InputError, match="was not asked"):
        campaign.tell("expert", [99], [0])
    assert campaign.waiting == [request]
    campaign.tell("expert", [0], [0])
    with pytest.raises(InputError, match="first answer is final"):
        campaign.tell("expert", [0], [1])


def raising(replies):
    yield from replies[:-1]
    raise OSError("the line went dead")


def interrupted(replies):
    yield from replies[:-1]
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("spoil", "error", "hint", "whole_reply_lost"),
    [
        (raising, RunError, "'w0' raised OSError", False),
        (interrupted, KeyboardInterrupt, "answers=", False),
        (lambda replies: [*replies[:-1], "maybe"], RunError, "answered 'maybe'", False),
        (lambda replies: replies[:-1], RunError, "Give one for each task", True),
    ],
)
def test_a_failed_run_keeps_what_was_bought_and_goes_on_from_it(spoil, error, hint, whole_reply_lost):
    job = Job()
    (good,) = job.workers(0.97)
    spoiled = []

    def answer(tasks):
        if len(job.asked) < 300:
            return good.answer(tasks)
        spoiled.extend(tasks)
        return spoil(good.answer(tasks))

    with pytest.raises(error, match=hint) as caught:
        job.label([Worker("w0", good.price, answer)])
    kept = caught.value.answers
    assert len(kept) == len(job.asked) - (len(spoiled) if whole_reply_lost else 1)
    job.asked.clear()
    assert job.label([good], answers=kept).assured
    assert not {(answer.worker, answer.task) for answer in kept} & set(job.asked)
