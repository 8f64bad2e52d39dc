"""The requester can pay everyone what they were shown, with files that keep to PayPal's and Prolific's rules."""

import csv
import re
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.live.jobs import person, read_rows, simulated
from tests.web.browsing import button, download, reply
from tests.web.serving import finish, hire, prolific_id, until

MACHINE = simulated("lead", 0.5)


def earn(worker, answers):
    worker.task()
    assert len(worker.answer(answers)) == answers


def paypal_rows(text, currency="USD", amount=r"\d+\.\d\d"):
    """Payouts Web: no header, at most 5,000 rows of one currency, and a reference that is not used twice."""
    rows = list(csv.reader(text.splitlines()))
    for recipient, value, unit, reference, _, wallet in rows:
        assert re.fullmatch(r"\S+@\S+\.\w+|\+?\d+|[0-9A-Z]{13}", recipient)
        assert re.fullmatch(amount, value)
        assert (Decimal(value) > 0, unit, wallet, len(reference) <= 30) == (True, currency, "PAYPAL", True)
    assert len({row[3] for row in rows}) == len(rows) <= 5000
    return {row[0]: row[1] for row in rows}


def prolific_rows(text):
    """Bulk bonuses: no header, and `id,amount` in pounds or dollars, not in pence or cents."""
    assert re.fullmatch(r"([0-9a-f]{24},\d+\.\d\d\n)+", text)
    rows = dict(csv.reader(text.splitlines()))
    assert len(rows) == text.count("\n")
    return rows


def test_the_settings_are_followed_after_the_job_is_done(serve, visit):
    requester = serve(3, pay_to={"lead": "old@example.org"})
    requester.post("allow-expert")
    finish(requester, requester.new("link", name="lead"))
    requester.post("pay", number=1)
    serve.job.edit(pay_to={"lead": "new@example.org"})
    until(lambda: "new@example.org" in requester.send("payouts/1/csv").text)
    assert paypal_rows(requester.send("payouts/1/paypal").text) == {"new@example.org": "1.50"}

    serve.job.edit(currency="EUR")
    page = visit(requester.link)
    expect(page.get_by_role("alert")).to_contain_text("Earlier payouts were in USD")
    serve.job.edit(currency=None)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_address_is_shown_and_edited_on_the_page_and_the_latest_word_counts(serve, visit, tmp_path):
    requester = serve(workers=[person("ana")], pay_to={"ana": "first@example.org"})
    earn(requester.new("link", name="ana"), 2)
    requester.post("pay", number=1)
    page = visit(requester.link)
    expect(page.locator("#workers")).to_contain_text("first@example.org")
    page.get_by_role("link", name="Edit the address of ana").click()
    page.get_by_label("Pay to").fill("=ana+pay@example.org")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be paid")
    page.get_by_label("Pay to").fill(page.get_by_label("Pay to").input_value()[1:])
    button(page, "Save").click()
    assert paypal_rows(download(page, "PayPal", tmp_path).read_text()) == {"ana+pay@example.org": "0.10"}
    serve.job("payouts", "--again", 1, "-o", tmp_path / "again.csv")
    assert read_rows(tmp_path / "again.csv")[0]["pay_to"] == "ana+pay@example.org"
    for address in "second@example.org", "first@example.org":
        serve.job.edit(pay_to={"ana": address})
        until(lambda: requester.member("ana")["pay_to"] == address)  # noqa: B023 - used at once


def test_the_payout_that_was_shown_is_the_one_recorded(serve, visit):
    requester = serve(workers=[person("ana")])
    earn(ana := requester.new("link", name="ana"), 3)
    page = visit(requester.link)
    page.route("**/?wait=true", lambda route: route.abort())
    expect(step := button(page, "Record a payout of 0.15 USD")).to_be_visible()
    earn(ana, 4)
    requester.get("overview")
    asked = reply(page)
    step.click()
    expect(button(page, "Record a payout of 0.20 USD")).to_be_visible()
    assert ("0.15 USD" in asked[0], requester.get("overview")["payouts"][0]["total"]) == (True, "0.15")
    for number, total in (1, "0.35"), (2, "0.19"), (0, "0.15"):
        assert requester.send("pay", {"number": number, "total": total}).status_code == 400


@pytest.mark.parametrize(
    ("currency", "price", "shown", "paid"), [("USD", 0.33555, "0.33555", "1.00"), ("JPY", 10.6, "10.60", "31")]
)
def test_a_worker_is_shown_just_what_will_be_paid(serve, visit, currency, price, shown, paid):
    requester = serve(expert=person("lead", 500), workers=[person("ana", price)], currency=currency)
    earn(ana := requester.new("link", name="ana"), 3)
    page = visit(ana.link)
    expect(page.locator("#earned")).to_have_text(f"{paid} {currency}")
    expect(page.locator("#price")).to_have_text(shown)
    assert requester.get("overview")["due"]["total"] == paid


def test_a_task_has_one_price_after_the_price_is_changed(serve, visit):
    requester = serve(workers=[simulated("model")])
    (lead := requester.new("link", name="lead")).task()
    serve.job.edit(expert=person("lead", 0.75))
    until(lambda: requester.member("lead")["price"] == 0.75)
    expect(text := visit(lead.link).locator("main")).to_contain_text("Each answer pays 0.50")
    expect(text).not_to_contain_text("0.75")


def test_real_names_and_addresses_are_accepted(serve):
    requester = serve()
    names = ["Seán O\u2019Brien, Jr.", "Gal·la Smith & Co", "ジョン・スミス", "ana+work"]
    assert [worker.get("work")["name"] for worker in hire(requester, **dict.fromkeys(names, 0.05))] == names
    invitation = requester.new("open-invitation", price=0.02, places=2, answers_each=4)
    for address in "ana+study@example.org", f"{'long' * 20}@example.org":
        assert requester.member(invitation.new("join", participant=address).get("work")["name"])["pay_to"] == address


def test_a_refused_form_keeps_its_values(serve, visit):
    page = visit(serve().link)
    values = {"Name": "Ana <b>", "Price": "0.05", "Pay to": "ana@example.org"}
    for label, value in values.items():
        page.locator("#invite").get_by_label(label).fill(value)
    button(page, "Make their link").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be a name")
    assert {label: page.get_by_label(label).input_value() for label in values} == values
    page.get_by_label("Name").fill("Ana")
    button(page, "Make their link").click()
    expect(page.locator("h1")).to_have_text("A private link for Ana")


def test_each_services_file_has_just_those_whom_it_can_pay(serve, tmp_path):
    requester = serve(expert=MACHINE)
    requester.post("pause", paused=True)
    invitation, second = (
        requester.new("open-invitation", price=price, places=2, answers_each=9) for price in (0.02, 0.03)
    )
    workers = [invitation.new("join", participant=who) for who in (prolific_id(1), "cy@example.org")]
    workers += [second.new("join", participant=prolific_id(1)), requester.new("invite", name="ana", price=0.05)]
    requester.post("pause", paused=False)
    for worker in workers:
        earn(worker, 2)
    requester.post("pay", number=1)
    assert "address of ana" in requester.send("payouts/1/paypal").json()["detail"]
    assert requester.get("overview")["payouts"][0]["in_no_file"] == ["ana"]
    requester.post("address", name="ana", pay_to="+14155550100")

    assert paypal_rows(requester.send("payouts/1/paypal").text) == {"cy@example.org": "0.04", "+14155550100": "0.10"}
    parts = {"prolific": "0.10", "crowd": "0.10", "prolific?invitation=1": "0.04", "prolific?invitation=2": "0.06"}
    for part, amount in parts.items():
        assert prolific_rows(requester.send(f"payouts/1/{part}").text) == {prolific_id(1): amount}
    [payout] = requester.get("overview")["payouts"]
    assert sum(Decimal(file["total"]) for file in payout["files"]) == Decimal(payout["total"]) == Decimal("0.24")
    ran = serve.job("payouts", "--again", 1, "--format", "prolific", "-o", path := tmp_path / "bonuses.csv")
    assert prolific_rows(path.read_text()) == {prolific_id(1): "0.10"}
    assert re.search("Not in this file.*cy@example.org; ana", ran.text)


def test_yen_are_not_written_for_prolific_and_have_no_decimals_for_paypal(serve, tmp_path):
    pay_to = {"ana": prolific_id(1), "bo": "bo@example.org"}
    workers = [person("ana", 100), person("bo", 100.3)]
    requester = serve(expert=person("lead", 2000), workers=workers, currency="JPY", pay_to=pay_to)
    for name in pay_to:
        earn(requester.new("link", name=name), 3)
    ran = serve.job("payouts", "--format", "prolific", "-o", tmp_path / "bonuses.csv")
    assert (ran.code, "pounds or dollars" in ran.text, requester.get("overview")["payouts"]) == (2, True, [])
    requester.post("pay", number=1)
    assert requester.send("payouts/1/prolific").status_code == 400
    assert paypal_rows(requester.send("payouts/1/paypal").text, "JPY", r"\d+") == {"bo@example.org": "300"}
    assert requester.get("overview")["payouts"][0]["in_no_file"] == ["ana"]
