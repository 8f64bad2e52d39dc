"""The command, in a process of its own."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from tests.live.jobs import Job, read_rows
from tests.web.crowd import Crowd
from tests.web.serving import connect, in_process, until


def test_a_killed_server_loses_and_doubles_no_answer(new_job):
    job = new_job(600, workers=[], budget=10_000)
    with ThreadPoolExecutor(1) as thread:
        with in_process(job) as (_, link), connect(link) as requester:
            crowd = Crowd(requester, 200)
            working = thread.submit(crowd.work)
            until(lambda: len(crowd.confirmed) >= 100, 120)
        with in_process(job, crowd.port):
            enough = len(crowd.confirmed) + 150
            until(lambda: len(crowd.confirmed) >= enough or working.done(), 120)
        with in_process(job, crowd.port):
            working.result()
    answers = [answer[:3] for answer in job.answers() if answer.worker != "lead"]
    assert len(answers) == len(set(answers)) >= 250
    assert set(answers) == crowd.confirmed == crowd.sent
    job("payouts", "-o", payout := job.folder / "payout.csv")
    assert sum(Decimal(row["amount"]) for row in read_rows(payout)) == len(answers) * Decimal("0.01")
    job.certify()
    log = (job.folder / "serve.log").read_text()
    assert not any(key in log for key in (requester.key, *crowd.keys.values()))


def test_the_requesters_link_stays_out_of_the_output_and_can_be_replaced(tmp_path):
    job = Job(tmp_path, workers=[])
    with in_process(job) as (process, link), connect(link) as first:
        assert (first.http.base_url.host, first.phase()) == ("127.0.0.1", "no-workers")
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    port = first.http.base_url.port
    with in_process(job, port) as (_, link), connect(first.link) as again:
        assert link == first.link
        assert again.send("overview").is_success
    with in_process(job, port, "--new-key") as (_, link), connect(first.link) as old, connect(link) as new:
        assert (old.send("overview").status_code, new.send("overview").status_code) == (401, 200)
    assert "#" not in (tmp_path / "serve.log").read_text()
    assert (tmp_path / "private-link.txt").stat().st_mode & 0o077 == 0


def test_bad_options_are_named_before_anything_is_bought(tmp_path):
    job = Job(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        ran = job("serve", "--port", busy.getsockname()[1])
    assert (ran.code, "another --port" in ran.text) == (2, True)
    ran = job("serve", "--port", 0, "--url", "label.example.org")
    assert (ran.code, "--url must" in ran.text) == (2, True)
    assert job.status()["spent"] == 0
