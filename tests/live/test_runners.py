"""Runners as real processes: killed, out of disk, and side by side."""

import itertools
import os
import random
import signal
import threading
import time
from collections import Counter

import pytest

from labelsure.live.campaign import LiveCampaign
from labelsure.live.runner.runner import Runner
from labelsure.live.storage.ledger import schema
from tests.live.endpoint import Response, labelled, number_in
from tests.live.jobs import Job, llm, opinion, person, simulated
from tests.live.processes import start_run

CONCURRENCY = 3


class Shop:
    """An endpoint that counts what it sells."""

    def __init__(self, flaky=0.0, delay=0.0):
        self.sold, self.sale = [], threading.Semaphore(0)
        self._flaky, self._delay, self._rng = flaky, delay, random.Random(1)

    def __call__(self, handler, request):
        if self._rng.random() < self._flaky:
            return self._rng.choice([Response(None), Response("busy", 503), Response({"error": {"code": 500}})])
        name, number = request["model"], number_in(request)
        self.sold.append((f"t{number}", name))
        self.sale.release()
        time.sleep(self._delay)
        return labelled(opinion(name, number, 1 if name == "lead" else 0.97))

    def staff(self, url):
        def worker(name, price):
            return llm(name, url, price, concurrency=CONCURRENCY)

        return {"expert": worker("lead", 0.5), "workers": [worker("a", 0.001), worker("b", 0.002)]}


def recorded(job):
    """The ledger's rows, the answered pairs, and the releases with their coins."""
    if job.status()["phase"] == "not-started":
        return [], set(), []
    with LiveCampaign.open(job.folder) as campaign, campaign.writing() as change:
        rows = change.connection.execute(schema.events.select().order_by(schema.events.c.number)).all()
        state = change.state
        coins = [(task, state.frozen[task], place in state.audits) for place, task in enumerate(state.releases)]
        return rows, {answer[:2] for answer in campaign.result().answers}, coins


@pytest.mark.parametrize(("ledger", "kills"), [("sqlite", 50), ("postgresql", 8)])
def test_a_run_survives_sigkill_at_any_moment(tmp_path, serve, request, ledger, kills):
    rng = random.Random(0)
    for number in itertools.count():
        shop, url = Shop(flaky=0.03), request.getfixturevalue("new_database")() if ledger == "postgresql" else None
        job = Job(tmp_path / str(number), 250, max_error=0.15, database=url, **shop.staff(serve(shop)))
        rows, answered, coins = [], set(), []
        while True:
            before, shop.sale = len(shop.sold), threading.Semaphore(0)
            process, output = start_run(job)
            if kills:
                for _ in range(rng.choice([0, 1, 10, 30, 60])):
                    while process.is_alive() and not shop.sale.acquire(timeout=0.05):
                        pass
                time.sleep(rng.uniform(0, 0.05))
                process.kill()
            process.join()
            earlier, (rows, answered, coins) = (rows, answered, coins), recorded(job)
            sold = shop.sold[before:]
            assert (rows[: len(earlier[0])], coins[: len(earlier[2])]) == (earlier[0], earlier[2])
            assert earlier[1] <= answered
            assert earlier[1].isdisjoint(sold)
            in_flight = Counter(name for _, name in set(sold) - answered)
            assert max(in_flight.values(), default=0) <= CONCURRENCY
            if process.exitcode != -signal.SIGKILL:
                break
            kills -= 1
        assert process.exitcode == 0, output.recv()
        job.certify()
        if not kills:
            return


def test_a_stopped_run_records_its_calls_in_flight(tmp_path, serve):
    shop = Shop(delay=0.2)
    job = Job(tmp_path, **shop.staff(serve(shop)))
    process, output = start_run(job)
    assert shop.sale.acquire(timeout=120)
    os.kill(process.pid, signal.SIGINT)
    process.join()
    assert process.exitcode == 3, output.recv()
    assert set(shop.sold) == recorded(job)[1]


def test_a_full_disk_gives_a_clear_error_and_an_intact_ledger(tmp_path, serve):
    shop = Shop()
    job = Job(tmp_path, 250, max_error=0.15, **shop.staff(serve(shop)))
    process, output = start_run(job, largest_file=400_000)
    process.join()
    assert (process.exitcode, "the disk is not full" in output.recv()) == (1, True)
    kept, before = recorded(job)[1], len(shop.sold)
    assert 0 < len(kept) >= before - 3 * CONCURRENCY
    assert job("run", "--yes").code == 0
    assert kept.isdisjoint(shop.sold[before:])
    job.certify()


def test_four_runners_buy_nothing_twice_and_keep_the_budget(new_job, serve):
    shop = Shop(delay=0.02)
    job = new_job(400, **shop.staff(serve(shop)))
    for budget, code in (5, 3), (1000, 0):
        job.edit(budget=budget)
        for process, output in [start_run(job) for _ in range(4)]:
            process.join()
            assert process.exitcode == code, output.recv()
        assert sorted(shop.sold) == sorted(recorded(job)[1])
        bill = sum({"lead": 500, "a": 1, "b": 2}[name] for _, name in shop.sold) / 1000
        assert job.status()["spent"] == bill <= budget
    job.certify()


def test_a_runner_takes_over_from_one_that_dies(new_job, serve):
    hung, release = threading.Event(), threading.Event()

    def respond(handler, request):
        if not hung.is_set():
            hung.set()
            release.wait()
        return labelled("spam")

    job = new_job(5, workers=[llm("a", serve(respond), concurrency=1)], policy="majority")
    process, _ = start_run(job)
    assert hung.wait(120)
    with job.start() as campaign:
        status = Runner(campaign).run(watch=lambda now: now.workers[1].waiting == 1 and process.kill())
    release.set()
    assert (status.phase, status.workers[1].answers) == ("done", 5)


def test_the_calls_of_a_runner_that_died_count_against_the_budget(new_job, serve):
    arrived, release = threading.Semaphore(0), threading.Event()

    def respond(handler, request):
        arrived.release()
        release.wait()
        return labelled("spam")

    job = new_job(10, workers=[], budget=10, expert=llm("lead", serve(respond), 1, concurrency=3))
    process, _ = start_run(job)
    assert all(arrived.acquire(timeout=120) for _ in range(3))
    process.kill()
    process.join()
    release.set()
    assert (job("run").code, job.status()["spent"], job.status()["settled"]) == (3, 10, 7)


def test_several_runners_keep_a_budget_that_failed_calls_use_up(new_job, serve):
    calls = itertools.count()
    url = serve(lambda *_: Response("gateway time-out", 504) if next(calls) % 3 else labelled("spam"))
    job = new_job(90, workers=[], budget=90, expert=llm("lead", url, 1, retries=50))
    for process, output in [start_run(job) for _ in range(3)]:
        process.join()
        assert process.exitcode == 3, output.recv()
    assert next(calls) == job.status()["spent"] == 90


def test_a_waiting_runner_follows_the_configuration(tmp_path):
    job, messages = Job(tmp_path, 50, workers=[person("ana")], policy="majority"), []

    def watch(status):
        if status.workers[1].waiting and not messages:
            job.edit(max_error=0.3)
        elif len(status.workers) == 2 and messages:
            job.edit(max_error=0.1, workers=[simulated("model")])

    with job.start() as campaign:
        assert Runner(campaign, messages.append).run(wait=True, watch=watch).phase == "done"
    assert "would void" in messages[0]
