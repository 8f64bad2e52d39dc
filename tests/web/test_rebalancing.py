"""Nobody holds up the others."""

import time

import pytest

from tests.live.jobs import person, truth
from tests.web.routers import Choosy, Dealer, Favourite
from tests.web.serving import hire, until

SOON = 0.005  # minutes


def answer_until(worker, count, label_of=truth):
    until(lambda: worker.answer(label_of=label_of) and worker.get("work")["answers"] >= count)


def test_an_absent_persons_work_goes_to_one_who_waits(serve):
    requester = serve(router=Dealer, idle_minutes=SOON)
    ana, _ = hire(requester, ana=0.05, bo=0.05)
    answer_until(ana, 60)
    assert (requester.member("bo")["presence"], requester.member("bo")["waiting"]) == ("away", 0)


def test_work_is_kept_while_nobody_else_waits(serve):
    requester = serve(router=Dealer, idle_minutes=SOON)
    hire(requester, ana=0.05, bo=0.05)
    time.sleep(1.5)
    assert requester.member("bo")["waiting"] == 30


def test_a_person_who_answers_by_file_keeps_their_batch(serve):
    requester = serve(router=Dealer, idle_minutes=SOON, workers=[person("ana"), person("by-file")])
    answer_until(ana := requester.new("link", name="ana"), 30)
    time.sleep(1.5)
    assert ana.get("work")["state"] == "waiting"
    assert requester.member("by-file")["waiting"] == 30


def test_a_late_answer_is_paid_only_if_it_was_on_the_screen(serve):
    requester = serve(router=Dealer, idle_minutes=SOON)
    ana, bo = hire(requester, ana=0.05, bo=0.05)
    seen = bo.task()["id"]
    answer_until(ana, 60)
    assert bo.post("answer", task=seen, label="ham")["answers"] == 1
    work = bo.post("answer", task=seen + 2, label="ham")
    assert (work["answers"], "went to someone else" in work["notice"]) == (1, True)


def test_a_person_who_comes_back_gets_work_again(serve):
    requester = serve(router=Dealer, idle_minutes=0.03)
    ana, bo = hire(requester, ana=0.05, bo=0.04)
    ana.task()
    ana.answer()
    assert ana.task()  # which was bo's
    assert requester.member("bo")["presence"] == "away"
    assert bo.task()


def test_a_backlog_is_shared_with_those_who_cost_no_more(serve):
    requester = serve(router=Favourite)
    ana, bo, dear = hire(requester, ana=0.05, bo=0.04, dear=0.06)
    first = ana.task()
    dear.get("work")
    assert bo.task()["price"] == 0.04
    assert dear.get("work")["task"] is None
    assert ana.task() == first
    assert requester.member("ana")["waiting"] + requester.member("bo")["waiting"] == 60


def test_one_who_only_skips_is_passed_no_more(serve, monkeypatch):
    monkeypatch.setattr("labelsure.web.services.rebalancing._SECONDS_BETWEEN_ESTIMATES", 0)
    ana, bo = hire(serve(200, router=Favourite), ana=0.05, bo=0.05)
    answer_until(bo, 20, lambda number: None)
    time.sleep(1.5)
    assert bo.get("work")["task"] is None
    assert ana.get("work")["left"] == 180


def test_nobody_is_passed_most_of_a_round(serve):
    ana, bo = hire(serve(router=Favourite), ana=0.05, bo=0.05)
    answer_until(bo, 46)
    time.sleep(1.5)
    assert (bo.get("work")["left"], ana.get("work")["left"]) == (0, 14)


def test_the_job_waits_for_its_first_worker(serve):
    requester = serve(ceiling=0.1, budget=1000, idle_minutes=SOON)
    ana = requester.new("invite", name="ana")
    ana.get("work")
    time.sleep(1)
    assert (requester.phase(), requester.member("lead")["waiting"]) == ("no-workers", 0)
    ana.post("bid", amount=0.05)
    assert ana.task()


def test_an_invitee_who_never_bids_does_not_hold_up_the_start(serve):
    requester = serve(ceiling=0.1, idle_minutes=SOON)
    ana, _ = requester.new("invite", name="ana"), requester.new("invite", name="bo")
    ana.post("bid", amount=0.05)
    assert ana.task()


@pytest.mark.parametrize("ending", ["comes back", "requester agrees"])
def test_the_expert_is_not_handed_an_absent_persons_work(serve, ending):
    requester = serve(router=Choosy, budget=1000, idle_minutes=SOON)
    best, other = hire(requester, best=0.05, other=0.06)
    until(lambda: other.get("work") and requester.phase() == "expert-limit")
    assert requester.member("lead")["waiting"] == 0
    if ending == "comes back":
        assert best.task()
    else:
        requester.post("allow-expert")
        until(lambda: requester.member("lead")["waiting"] == 60)


def test_a_revoked_worker_gets_work_again_with_a_new_link(serve):
    requester = serve(router=Dealer, budget=1000)
    [ana] = hire(requester, ana=0.05)
    ana.task()
    requester.post("revoke", name="ana")
    until(lambda: requester.phase() == "expert-limit")
    assert requester.new("link", name="ana").task()


def test_a_revoked_person_stays_out_when_the_settings_are_read_again(serve):
    requester = serve(router=Dealer, workers=[person("ana"), person("bo")])
    requester.post("revoke", name="bo")
    serve.job.edit(budget=1000)
    until(lambda: requester.get("overview")["status"]["budget"])
    answer_until(requester.new("link", name="ana"), 60)
    assert requester.member("bo")["presence"] == "away"
