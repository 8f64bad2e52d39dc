"""Nobody's absence gives the job to the expert, and the requester can always finish it."""

import pytest
from playwright.sync_api import expect

from tests.live.endpoint import serving
from tests.live.jobs import Job, llm, person, simulated, write_rows
from tests.web.browsing import button, reply
from tests.web.serving import finish, hire, prolific_id, until


def held_back(requester, phase):
    """The status once the job has come to rest in this phase."""
    until(lambda: requester.phase() == phase)
    with requester.job.start() as beside:  # another runner holds back alike
        beside.advance()
        assert beside.status().phase == phase
    return requester.get("overview")["status"]


def expert_answers(status):
    return status["workers"][0]["answers"] + status["workers"][0]["waiting"]


@pytest.mark.parametrize("budget", [None, 600])
def test_revoking_the_only_invitee_before_they_bid_leaves_the_job_waiting(serve, budget):
    requester = serve(ceiling=0.1, budget=budget)
    requester.post("invite", name="Anm")
    requester.post("revoke", name="Anm")
    assert expert_answers(held_back(requester, "expert-limit")) == 0
    (ann := requester.new("invite", name="Ann")).post("bid", amount=0.02)
    assert ann.task()


@pytest.mark.parametrize("budget", [None, 600])
def test_revoking_the_last_workers_releases_nothing(serve, budget):
    requester = serve(expert=simulated("lead", 0.5), budget=budget)
    for worker in hire(requester, ana=0.02, bo=0.02):
        worker.task()
        worker.answer(3)  # so the pilot stays open
    for name in "ana", "bo":
        requester.post("revoke", name=name)
    status = held_back(requester, "expert-limit")
    assert (status["round"], status["max_strikes"], status["expert_cost"]) == (1, None, 200)
    assert status["settled"] == expert_answers(status) < 10


def test_a_listed_person_who_was_revoked_is_not_counted_on_by_a_later_run(serve):
    requester = serve(expert=simulated("lead", 0.5), workers=[person("ana")], budget=600)
    requester.new("link", name="ana").task()
    requester.post("revoke", name="ana")
    until(lambda: requester.phase() == "expert-limit")
    assert "No worker is left" in serve.job("run").text
    assert held_back(requester, "expert-limit")["round"] == 1


def test_revoking_the_only_participant_waits_for_the_open_places(serve):
    requester = serve(expert=simulated("lead", 0.5), budget=600)
    invitation = requester.new("open-invitation", price=0.02, places=2, answers_each=500)
    (first := invitation.new("join", participant=prolific_id(1))).task()
    first.answer(3)
    requester.post("revoke", name=f"crowd-{prolific_id(1)}")
    assert held_back(requester, "no-workers")["max_strikes"] is None
    assert invitation.new("join", participant=prolific_id(2)).task()


def test_a_first_invitee_who_is_too_dear_does_not_give_the_job_away(serve):
    requester = serve(budget=600)
    requester.post("invite", name="ana", price=5)
    assert expert_answers(held_back(requester, "expert-limit")) == 0
    assert requester.new("invite", name="bo", price=0.05).task()


@pytest.mark.parametrize(("places", "phase"), [(1, "expert-limit"), (2, "no-workers")])
def test_the_expert_can_finish_after_a_crowd_has_used_up_its_answers(serve, places, phase):
    requester = serve(expert=simulated("lead", 0.5), budget=600)
    invitation = requester.new("open-invitation", price=0.02, places=places, answers_each=5)
    (member := invitation.new("join", participant=prolific_id(1))).task()
    member.answer()
    wanted = held_back(requester, phase)["expert_wanted"]
    assert requester.send("allow-expert", {"tasks": wanted - 1}).status_code == 400
    requester.post("allow-expert", tasks=wanted)
    assert finish(requester)["assured"]


def test_the_cost_of_an_expert_who_is_paid_by_the_token_covers_long_tasks_too(serve):
    def prepare(job):
        rows = [{"task": i, "text": "word " * (2000 if i % 2 else 1) + str(i)} for i in range(400)]
        write_rows(job.folder / "tasks.csv", rows)

    with serving(lambda *_: pytest.fail("nothing is agreed yet")) as url:
        expert = llm("lead", url, None, input_price=10, output_price=10)
        status = held_back(serve(prepare=prepare, expert=expert), "no-workers")
    words = 200 * 2000
    assert words * 10 / 1e6 <= status["expert_cost"] <= 2 * words * 10 / 1e6


def test_agreeing_to_nothing_is_refused(serve):
    requester = serve(workers=[person("ana")])
    requester.new("link", name="ana").task()
    assert "nothing to agree to" in requester.send("allow-expert", {}).json()["detail"]


def test_doing_without_workers_shows_its_cost_and_asks_first(serve, visit):
    requester = serve(budget=600)
    page = visit(requester.link)
    step = page.get_by_role("button", name="Do without")
    expect(step).to_contain_text("200.00 USD")
    asked = reply(page, agree=False)
    step.click()
    assert "400 tasks, costing 200.00 USD" in asked[0]
    assert expert_answers(held_back(requester, "no-workers")) == 0
    reply(page)
    step.click()
    until(lambda: requester.member("lead")["waiting"] == 400)


def test_without_scripts_a_box_must_be_ticked_first(serve, visit):
    requester = serve(budget=600)
    page = visit(requester.link, java_script_enabled=False)
    page.get_by_label("Your link").fill(requester.link)
    button(page, "Go on").click()
    page.get_by_role("button", name="Do without").click()
    assert expert_answers(held_back(requester, "no-workers")) == 0
    page.get_by_role("checkbox").check()
    page.get_by_role("button", name="Do without").click()
    until(lambda: requester.member("lead")["waiting"] == 400)


@pytest.mark.parametrize("budget", [None, 600])
def test_run_asks_before_going_on_without_its_last_worker(tmp_path, budget):
    job = Job(tmp_path, 400, workers=[person("ana")], budget=budget)
    job("run")
    job.edit(workers=[])
    ran = job("run")
    assert (ran.code, "No worker is left" in ran.text, "costing 200.00" in ran.text) == (3, True, True)
    assert job.status()["settled"] < 10
    assert job("run", "--yes").code == 0
    job.certify()
