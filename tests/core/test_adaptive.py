"""What the default router is for: a small bill where workers are good, and little loss where they are not."""

import numpy as np
import pytest

from labelsure import Worker
from tests.core.crowds import Job, TextJob


def mean_share(make_workers, tasks=3000, labels=2, runs=4, **options):
    """The mean bill, as a share of the expert's."""
    jobs = [Job(tasks, labels, seed) for seed in range(runs)]
    results = [job.label(make_workers(job), **options) for job in jobs]
    assert all(result.assured for result in results)
    return np.mean([result.cost for result in results]) / tasks


@pytest.mark.parametrize("labels", [2, 5, 2000])
def test_good_workers_cut_the_bill(labels):
    assert mean_share(lambda job: job.workers(0.92, 0.9, 0.88, 0.85, 0.7), labels=labels) < 0.22


@pytest.mark.parametrize("tasks", [60, 300, 3000])
@pytest.mark.parametrize(("count", "price"), [(1, 0), (3, 0.02), (50, 0.05), (4, 0.3), (2, 2)])
def test_useless_workers_cost_little_more_than_the_expert(tasks, count, price):
    assert mean_share(lambda job: job.workers(*[0.5] * count, price=price), tasks) <= 1.15


@pytest.mark.parametrize(("tasks", "max_error"), [(1, 0.05), (19, 0.05), (30, 0.05), (5000, 0)])
def test_a_job_too_small_to_gain_goes_to_the_expert(tasks, max_error):
    job = Job(tasks)
    result = job.label(job.workers(0.99, 0.99), max_error=max_error)
    assert result.assured
    assert set(result.settled.values()) == {"expert"}
    assert result.cost == tasks


def test_a_tight_target_still_gains_from_a_nearly_perfect_worker():
    assert mean_share(lambda job: job.workers(0.998), tasks=20_000, max_error=0.01, runs=2) < 0.25


def test_the_few_good_workers_in_a_large_pool_get_the_work():
    job = Job(8000)
    result = job.label(job.workers(*[0.7] * 97, 0.96, 0.96, 0.96))
    assert sum(result.workers[f"w{i}"].answers for i in (97, 98, 99)) > 0.7 * len(result.answers)


def test_workers_who_copy_each_other_do_not_outvote_a_better_one():
    job = Job(6000)
    shared = job.sheet(0.8)
    copies = [job.reading(f"copy{i}", shared, price=0.02) for i in range(3)]
    result = job.label([*copies, *job.workers(0.97)])
    assert result.cost < 0.25 * 6000
    assert result.workers["w3"].accuracy > result.workers["copy0"].accuracy + 0.05


def test_a_worker_who_skips_stops_getting_work():
    job = Job(5000)
    result = job.label([job.reading("idle", [None] * 5000, price=0), *job.workers(0.95, 0.95)])
    assert result.workers["idle"].answers < 200


def test_confidence_is_used_when_it_tells_and_ignored_when_it_does_not():
    def worker(stated):
        def make(job):
            chance = 1 - 0.5 * job.rng.random(len(job.tasks)) ** 3
            sheet = zip(job.sheet(chance).tolist(), stated(job, chance), strict=True)
            return [job.reading("model", sheet, price=0)]

        return mean_share(make, tasks=6000, runs=12)

    none = worker(lambda job, chance: [None] * len(chance))
    assert worker(lambda job, chance: chance) < 0.65 * none
    assert worker(lambda job, chance: job.rng.random(len(chance))) < 1.05 * none


def test_held_labels_are_certified_with_few_checks():
    job = Job(5000)
    held = [(task, "old", label) for task, label in enumerate(job.sheet(0.99).tolist())]
    result = job.label([], answers=held)
    assert result.assured
    assert result.cost < 0.13 * 5000


@pytest.mark.parametrize("slow_workers", [True, False])
@pytest.mark.parametrize("accuracy", [0.6, 0.8, 0.95])
def test_people_get_at_most_twelve_round_trips(slow_workers, accuracy):
    job = Job(10_000)
    job.expert = job.reading("expert", job.truth, price=1, slow=True)
    campaign = job.campaign(job.workers(*[accuracy] * 6, slow=slow_workers))
    trips = 0
    while requests := campaign.ask():
        trips += slow_workers or any(request.worker == "expert" for request in requests)
        for request in requests:
            job.answer(campaign, request)
    assert campaign.result().assured
    assert trips <= 12


def test_the_first_forecast_holds_the_final_bill_nine_times_in_ten():
    held = 0
    for seed in range(20):
        job = Job(5000, 3, seed)
        ease = np.where(job.rng.random(5000) < 0.02 * (seed % 10), 0.4, 1)
        campaign, forecast = job.campaign(job.workers(*(q * ease for q in (0.95, 0.9, 0.85, 0.8)))), None
        while requests := campaign.ask():
            forecast = forecast or campaign.forecast
            for request in requests:
                job.answer(campaign, request)
        held += forecast[0] <= campaign.result().cost <= forecast[1]
    assert held >= 18


def test_a_free_expert_labels_everything():
    job = Job(500)
    job.expert = Worker("expert", 0, job.expert.answer)
    assert job.label(job.workers(0.9)).cost == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("seed", "budgets"), [(seed, seed >= 40) for seed in range(65)])
def test_any_odd_job_is_finished(seed, budgets):
    rng = np.random.default_rng(seed)
    job = Job(int(rng.choice([70, 300, 1200])), int(rng.choice([2, 3, 4, 7, 60])), seed)

    def sheet(accuracy, skips, confident=False):
        labels = job.sheet(accuracy).tolist()
        replies = zip(labels, rng.choice([0, 0.5, 0.9, 1], len(labels)), strict=True) if confident else labels
        return [None if rng.random() < skips else reply for reply in replies]

    def worker(name):
        pay = {"bid": rng.random() / 5} if rng.random() < 0.2 else {"price": rng.choice([0, 1e-9, 0.02, 0.4, 3])}
        tasks = rng.choice(job.tasks, rng.integers(len(job.tasks))) if rng.random() < 0.4 else None
        replies = sheet(rng.choice([0, 0.5, 0.9, 1]), rng.choice([0, 0, 0.3, 1]), rng.random() < 0.3)
        return job.reading(name, replies, tasks=tasks, slow=rng.random() < 0.1, **pay)

    job.expert = job.reading("expert", sheet(1, rng.choice([0, 0, 0.05, 1])), price=1, slow=rng.random() < 0.3)
    workers = [worker(f"w{i}") for i in range(rng.choice([0, 1, 2, 5, 30]))]
    held = [(task, rng.choice(["old", "expert"]), job.truth[task]) for task in range(rng.choice([0, 0, 3, 60]))]
    campaign = job.campaign(workers, max_error=rng.choice([0.02, 0.1, 0.5]), ceiling=0.15, answers=held)
    for step in range(200):
        if budgets:  # they may be under what is spent already
            campaign.set_budget(rng.choice([0, 0.02, 0.1, 0.4]) * len(job.tasks) if step < 20 else None)
        for request in campaign.ask():
            if request.worker != "expert" and rng.random() < 0.03:
                campaign.withdraw(request.worker)
            else:
                job.answer(campaign, request)
    result = campaign.result()
    assert result.assured
    assert result.cost < 1.5 * len(job.tasks)
    assert all(0 <= use.accuracy <= 1 for use in result.workers.values() if use.accuracy is not None)


def test_a_few_texts_and_no_workers_go_to_the_expert_in_one_request():
    [request] = TextJob(30).campaign([], max_error=0.2).ask()
    assert (request.worker, len(request.tasks)) == ("expert", 30)
