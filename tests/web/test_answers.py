"""An answer is paid or its author is told why not, and a slip can be undone."""

import pytest
from playwright.sync_api import expect

from tests.live.jobs import Job, person, simulated, truth
from tests.web.browsing import PHONE, button, press, reply, settle, task_on
from tests.web.routers import Dealer
from tests.web.serving import Client, hire, in_thread, number, until

TEAM = {"expert": person("lead", 0.5, team=["eve", "kim"]), "workers": [simulated("model")]}
SOON = 0.005  # minutes


def send(worker, task):
    return worker.post("answer", task=task["id"], label=truth(number(task["question"])))


def test_two_of_a_team_are_never_shown_the_same_task(serve):
    requester = serve(**TEAM)
    team, sent = [requester.new("link", name=name) for name in ("eve", "kim")], 0
    while (phase := requester.phase()) != "done":
        if phase == "expert-limit":
            requester.post("allow-expert")
        shown = [(member, task) for member in team if (task := member.get("work")["task"])]
        sent += len([send(member, task) for member, task in shown])
    assert sent == sum(member.get("work")["answers"] for member in team) > 20


def test_one_of_a_team_is_told_if_another_took_over_the_task_that_they_left(serve, visit):
    requester = serve(**TEAM, idle_minutes=SOON)
    eve, kim = (requester.new("link", name=name) for name in ("eve", "kim"))
    eve.task()
    left = task_on(page := visit(eve.link))
    until(lambda: left in kim.answer(1))
    button(page, "spam").click()
    expect(page.locator("#notice")).to_contain_text("another of your team answered it")


def set_aside(requester):
    """Return a worker, and the task on their screen, which has gone to someone else."""
    ana, bo = hire(requester, ana=0.05, bo=0.05)
    seen = bo.task()
    until(lambda: (ana.answer(1), requester.member("bo")["presence"])[1] == "away")
    return bo, seen


def test_the_task_on_a_screen_is_paid_after_a_restart(tmp_path):
    job = Job(tmp_path, 400, expert=person("lead", 0.5), workers=[], idle_minutes=SOON)
    with in_thread(job) as requester:
        bo, seen = set_aside(requester)
    with in_thread(job) as requester:
        assert send(Client(requester.http, bo.key), seen)["earned"] == 0.05


def test_the_task_on_a_screen_is_paid_after_a_second_tab_was_opened(serve):
    bo, seen = set_aside(serve(idle_minutes=SOON))
    bo.get("work")
    assert send(bo, seen)["earned"] == 0.05


def test_a_late_answer_that_the_budget_cannot_pay_is_explained_to_the_worker(serve):
    requester = serve(idle_minutes=SOON, budget=600)
    bo, seen = set_aside(requester)
    serve.job.edit(budget=requester.get("overview")["status"]["spent"])
    until(lambda: requester.phase() == "budget")
    work = send(bo, seen)
    assert (work["earned"], "no money left" in work["notice"], "Raise" in work["notice"]) == (0, True, False)


def test_an_answer_from_an_older_tab_is_explained(serve, visit):
    requester = serve(workers=[person("ana")])
    (ana := requester.new("link", name="ana")).task()
    page = visit(ana.link)
    ana.answer(1)
    button(page, "ham").click()
    expect(page.locator("#notice")).to_contain_text("answered that task already")
    requester.post("revoke", name="ana")
    button(page, "ham").click()
    expect(page.locator("main")).to_contain_text("The requester has ended your part")


def test_input_is_ignored_just_after_a_task_appears(serve, visit):
    requester = serve(workers=[person("ana")])
    (ana := requester.new("link", name="ana")).task()
    page = visit(ana.link, **PHONE)
    # Hold each task at 400 ms after it appeared, however slow this machine is.
    page.add_init_script(
        "addEventListener('DOMContentLoaded', () => document.getAnimations().forEach((each) => {"
        "each.pause(); each.currentTime = 400; }))"
    )
    with page.expect_navigation():
        button(page, "spam").tap()
    box, second = button(page, "spam").bounding_box(), task_on(page)
    page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
    for key in "2s":
        page.keyboard.press(key)
    page.evaluate("document.getAnimations().forEach((each) => each.finish())")
    assert task_on(page) == second
    press(page, "2")
    assert [answer.label for answer in serve.job.answers()] == ["spam", "ham"]


@pytest.mark.parametrize(
    ("labels", "key_to_label"),
    [
        (list("0123456789"), {"7": "7", "0": "0"}),
        (["5 stars", "3 stars", "1 star"], {"2": None, "1": "1 star"}),
        (["-1", "0", "1", "12", "2"], {"1": None, "2": "2"}),
        (["S", "M", "L"], {"s": None, "1": "S"}),
    ],
)
def test_a_key_never_records_another_label_than_it_says(serve, visit, labels, key_to_label):
    requester = serve(labels=labels, workers=[person("ana")])
    (ana := requester.new("link", name="ana")).task()
    page = visit(ana.link)
    expect(page.locator("#question")).to_be_visible()
    for key, label in key_to_label.items():
        settle(page)
        press(page, key) if label else page.keyboard.press(key)
    assert [answer.label for answer in serve.job.answers()] == list(filter(None, key_to_label.values()))


def test_the_last_answer_is_shown_and_can_be_undone(serve, visit):
    requester = serve(workers=[person("ana")])
    (ana := requester.new("link", name="ana")).task()
    first = task_on(page := visit(ana.link))
    press(page, "s")
    expect(page.locator("#last")).to_contain_text("You skipped")
    second = task_on(page)
    press(page, "u")
    assert task_on(page) == first
    press(page, "2")
    expect(page.locator("#last")).to_contain_text("Your last answer: ham")
    assert task_on(page) == second
    assert [answer[:3] for answer in serve.job.answers()] == [(f"t{first}", "ana", "ham")]
    assert ana.get("work")["earned"] == 0.05


def test_the_expert_confirms_a_skip_and_can_undo_the_last_answer_of_the_job(serve, visit, monkeypatch):
    monkeypatch.setattr("labelsure.web.services.working._SECONDS_OF_GRACE", 50)
    requester = serve(1)
    requester.post("allow-expert")
    (lead := requester.new("link", name="lead")).task()
    task_on(page := visit(lead.link))
    settle(page)
    asked = reply(page, agree=False)
    page.keyboard.press("s")
    assert "delivered with no label" in until(lambda: page.title() and asked)[0]
    reply(page)
    press(page, "s")
    assert requester.phase() != "done"
    monkeypatch.setattr("labelsure.web.services.working._SECONDS_OF_GRACE", 0)
    button(page, "Undo").click()
    button(page, "ham").click()
    expect(page.locator("h1")).to_have_text("The job is done")
    expect(button(page, "Undo")).to_have_count(0)
    assert requester.send("export/labels.csv").text.splitlines()[1] == "t0,ham,expert"


def test_a_program_can_correct_an_answer_until_it_is_used(serve):
    requester = serve(router=Dealer, workers=[person("ana"), person("bo", 0.04)])  # so Ana is passed none of Bo's tasks
    ana, bo = (requester.new("link", name=name) for name in ("ana", "bo"))
    assert ana.send("undo", {}).status_code == 400
    send(ana, task := ana.task())
    assert ana.post("undo")["task"] == task
    assert bo.send("correct", {"task": task["id"], "label": "ham"}).status_code == 400
    assert ana.post("correct", task=task["id"], label=None)["last"] == {"task": 0, "label": None, "may_undo": True}
    ana.answer()
    bo.answer()
    until(lambda: not ana.get("work")["last"]["may_undo"])
    assert "no longer be changed" in ana.post("correct", task=task["id"], label="ham")["notice"]
    assert (serve.job.answers()[0].label, ana.get("work")["earned"]) == (None, 1.5)


def test_every_summary_counts_the_tasks_with_no_label(serve, visit):
    requester = serve(5)
    requester.post("allow-expert")
    (lead := requester.new("link", name="lead")).task()
    lead.answer(label_of=lambda number: None if number < 2 else truth(number))
    until(lambda: serve.job.status()["phase"] == "done")
    overview, sentence = requester.get("overview"), "2 tasks have no label"
    assert (overview["status"]["unlabelled"], serve.job.status()["unlabelled"]) == (2, 2)
    page = visit(requester.link).locator("#phase").inner_text()
    texts = overview["promise"], page, serve.job("status").text, serve.job("run").text
    assert [text.count(sentence) for text in texts] == [1] * 4
