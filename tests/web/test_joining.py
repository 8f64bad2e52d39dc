"""A crowd joins, comes back, and is told the truth."""

import pytest
from playwright.sync_api import expect

from tests.live.jobs import simulated
from tests.web.browsing import PHONE, button, fits
from tests.web.serving import finish, prolific_id, until

ANA, BO = prolific_id(1), prolific_id(2)


def invite(requester, **offer):
    offer = {"price": 0.02, "places": 1, "answers_each": 3, "completion_code": "C0DE"} | offer
    made = requester.post("open-invitation", **offer)
    return made["link"], requester.with_key(made["key"])


def test_a_participant_goes_from_prolific_to_their_code_in_any_browser(serve, visit):
    requester = serve()
    overview = visit(requester.link, permissions=["clipboard-read", "clipboard-write"])
    expect(overview.locator("#open")).to_contain_text("on top of the budget")
    for label, value in ("Price", "0.03"), ("Places", "1"), ("Most answers", "2"), ("Completion code", "C0DE"):
        overview.locator("#open").get_by_label(label).fill(value)
    button(overview, "Make an open link").click()
    expect(overview.locator("main")).to_contain_text("up to 0.06 USD")
    overview.locator("label:has-text('Prolific study') + button").click()
    expect(button(overview, "Copied")).to_be_visible()
    study = overview.evaluate("navigator.clipboard.readText()")
    assert study == overview.get_by_label("Prolific study").input_value()

    def filled(participant, session):
        """As Prolific does it, with the parameter that the study's editor adds."""
        url = study.replace("{{%PROLIFIC_PID%}}", participant).replace("{{%SESSION_ID%}}", prolific_id(session))
        assert "{" not in url
        return f"{url}&STUDY_ID={prolific_id(99)}"

    page = visit(filled(ANA, 101), **PHONE)
    button(page, "Join").tap()
    button(page, "spam").tap()
    expect(page.locator("#answers")).to_have_text("1 of 2")
    expect(visit(filled(ANA, 666)).locator("h1")).to_contain_text("joined already")  # an id alone opens no page
    page = visit(filled(ANA, 101), **PHONE)
    button(page, "Go on").tap()
    button(page, "ham").tap()
    back = page.get_by_role("link", name="Return to Prolific")
    expect(back).to_have_attribute("href", "https://app.prolific.com/submissions/complete?cc=C0DE")
    assert (requester.member(f"crowd-{ANA}")["cost"], fits(page)) == (0.06, True)
    page.goto(filled(BO, 102))
    expect(page.locator("h1")).to_contain_text("no places left")
    assert visit(study).get_by_label("Your Prolific id").input_value() == ""


def use_up_the_budget(requester, member):
    requester.job.edit(budget=0.02)
    until(lambda: requester.phase() == "budget")


def get_it_done(requester, member):
    finish(requester, member, requester.new("invite", name="cy", price=0.02))


@pytest.mark.parametrize(
    ("event", "places", "to_newcomer", "to_participant", "code"),
    [
        (lambda requester, member: None, 1, "no places left", "joined already", False),
        (lambda requester, member: member.answer(), 1, "no places left", "You have finished", True),
        (lambda requester, _: requester.post("close-invitation", number=1), 2, "closed", "joined already", False),
        (lambda requester, _: requester.post("revoke", name=f"crowd-{ANA}"), 1, "no places", "ended your part", False),
        (use_up_the_budget, 2, "budget is used up", "budget is used up", True),
        (get_it_done, 2, "This job is done", "You have finished", True),
    ],
    ids=["full", "finished", "closed", "revoked", "budget", "done"],
)
def test_everyone_gets_the_true_reason(serve, visit, event, places, to_newcomer, to_participant, code):
    requester = serve(expert=simulated("lead", 0.5), budget=600)
    link, invitation = invite(requester, places=places)
    (member := invitation.new("join", participant=ANA)).task()
    member.answer(1)
    event(requester, member)
    page = visit(f"{link}?PROLIFIC_PID={BO}")
    expect(page.locator("h1")).to_contain_text(to_newcomer)
    expect(page.locator("main")).to_contain_text("return your submission")
    page.goto(f"{link}?PROLIFIC_PID={ANA}")
    expect(page.locator("h1")).to_contain_text(to_participant)
    text = page.locator("main").inner_text()
    assert ("return your submission" in text, "C0DE" in text) == (False, code)
    assert to_participant in invitation.send("join", {"participant": ANA}).json()["detail"]


def test_a_participant_is_told_when_the_budget_stops_the_job_and_may_finish(serve):
    requester = serve(budget=600)
    (member := invite(requester)[1].new("join", participant=ANA)).task()
    member.answer(1)
    use_up_the_budget(requester, member)
    assert member.get("work")["out_of_budget"]
    assert member.post("finish")["completion_code"] == "C0DE"


def test_one_person_can_join_a_second_invitation_unless_revoked(serve):
    requester = serve(expert=simulated("lead", 0.5), budget=600)
    for price, code in (0.02, "ONE"), (0.03, "TWO"):
        member = invite(requester, price=price, completion_code=code)[1].new("join", participant=ANA)
        until(lambda: member.answer() and member.get("work")["state"] == "finished")  # noqa: B023 - used at once
        assert (member.get("work")["earned"], member.get("work")["completion_code"]) == (3 * price, code)
    requester.post("revoke", name=f"crowd-{ANA}")
    assert "ended your part" in invite(requester)[1].send("join", {"participant": ANA}).text


def test_one_who_joins_again_is_asked_no_task_twice(serve):
    requester = serve(expert=simulated("lead", 0.5), budget=600)
    (first := invite(requester, answers_each=60)[1].new("join", participant=ANA)).task()
    until(lambda: first.answer() and first.get("work")["state"] == "finished")
    finish(requester, invite(requester, answers_each=1000)[1].new("join", participant=ANA))
    tasks = [answer.task for answer in serve.job.answers() if answer.worker != "lead"]
    assert len(set(tasks)) == len(tasks) > 300


def test_a_mistyped_address_takes_no_second_place(serve, visit):
    requester = serve()
    link, _ = invite(requester, places=2)
    page = visit(link)
    field = page.get_by_label("Your Prolific id")
    field.fill("ana@exmaple")
    button(page, "Join").click()
    expect(page.get_by_role("alert")).to_contain_text("not an email address")
    field.fill(field.input_value() + ".org")
    button(page, "Join").click()
    button(page, "spam").click()
    expect(page.locator("#answers")).to_have_text("1 of 3")

    page.request.post(link, form={"participant": "ana@examlpe.org"})  # as from a tab that still has the form
    page.goto(link)
    page.get_by_text("That address is mistyped").click()
    field.fill("ana@example.org")
    button(page, "Correct it").click()
    expect(page.locator("#answers")).to_have_text("1 of 3")

    other = visit(link)
    other.get_by_label("Your Prolific id").fill(" Ana@Example.org")
    button(other, "Join").click()
    expect(other.locator("h1")).to_contain_text("joined already")
    overview = requester.get("overview")
    assert [member["pay_to"] for member in overview["members"]] == [None, "ana@example.org"]
