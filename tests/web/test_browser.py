"""A whole job, links and the overview, in Chromium."""

import re
from decimal import Decimal

from playwright.sync_api import expect

from tests.live.jobs import labelsure, person, read_rows
from tests.web.browsing import PHONE, button, download, fits, press, reply, take_link, task_on
from tests.web.serving import finish


def test_from_invitation_to_certificate_and_payout(serve, visit, tmp_path):
    requester = serve(ceiling=0.05, wage_floor=0.02, budget=300)
    overview = visit(requester.link)
    button(overview, "Pause").click()
    button(overview, "Make a link for lead").click()
    links = {"lead": take_link(overview)}
    for name in "ana", "bo":
        overview.get_by_label("Name").fill(name)
        overview.get_by_label("Pay to").fill(f"{name}@example.org")
        button(overview, "Make their link").click()
        links[name] = take_link(overview)
    pages = {name: visit(link, **PHONE if name == "bo" else {}) for name, link in links.items()}
    expect(pages["lead"].locator("h1")).to_have_text("The job is paused")
    for name, bid in ("ana", "0.02"), ("bo", "0.03"):
        pages[name].get_by_label("The least that you would accept").fill(bid)
        button(pages[name], "Place my bid").click()
    button(overview, "Resume").click()
    for page in pages.values():
        for _ in range(2):
            press(page, str(1 + task_on(page) % 2))  # the first task appears by itself

    finish(requester, *(requester.with_key(link.partition("#")[2]) for link in links.values()))
    expect(overview.locator("#phase")).to_contain_text("Done, and assured")  # by itself too
    expect(overview.get_by_role("img", name="Spend by round")).to_be_visible()
    expect(overview.locator(".tiles")).to_contain_text("The expert alone would cost 200.00")
    expect(overview.get_by_role("region", name="Classes").get_by_role("row", name="spam")).to_contain_text("100%")
    expect(overview.get_by_role("row", name="ana")).to_contain_text(re.compile(r"\d+% to 100%"))
    expect(overview.get_by_role("row", name="spam")).to_contain_text(re.compile(r"50.0% \(4[\d.]+% to 5[\d.]+%\)"))
    assert "Estimated recall" in serve.job("status").text
    certificate, labels = download(overview, "Certificate", tmp_path), download(overview, "Labels", tmp_path)
    assert labelsure("verify", certificate, labels).code == 0

    reply(overview)
    overview.get_by_role("button", name="Record a payout").click()
    paid = {row["worker"]: Decimal(row["amount"]) for row in read_rows(download(overview, "CSV", tmp_path))}
    assert 0 <= requester.get("overview")["status"]["spent"] - float(sum(paid.values())) + 1e-9 < 0.03
    for name, page in pages.items():
        page.reload()
        expect(page.locator("#earned")).to_have_text(f"{paid[name]} USD")
    overview.set_viewport_size(PHONE["viewport"])
    assert fits(overview)


def test_a_double_click_a_reload_and_going_back_count_once(serve, visit):
    requester = serve(workers=[person("ana")])
    page = visit(requester.new("link", name="ana").link)
    for count in 1, 2:  # the second half lands on the next task
        button(page, "spam").hover()
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator("#answers")).to_have_text("1")
        page.wait_for_load_state()
    page.reload()
    press(page, "s")
    page.go_back()
    assert [answer.label for answer in serve.job.answers()] == ["spam", None]

    overview = visit(requester.link)
    button(overview, "Make a link for lead").click()
    link = overview.locator("#link").input_value()
    overview.reload()
    assert overview.locator("#link").input_value() == link


def test_reloading_an_old_link_page_revives_nothing(serve, visit):
    requester = serve(workers=[person("ana")])
    tab = visit(requester.link)
    button(tab, "Make a link for ana").click()
    old = requester.with_key(tab.locator("#link").input_value().partition("#")[2])
    new = requester.new("link", name="ana")
    tab.reload()
    expect(tab.locator("main")).to_contain_text("replaced or revoked")
    assert ("made a newer one" in old.send("work").text, new.send("work").status_code) == (True, 200)
    requester.post("revoke", name="ana")
    tab.reload()
    assert (old.send("work").status_code, requester.member("ana")["link"]) == (401, "revoked")


def test_a_new_link_works_in_the_tab_where_the_old_one_was_refused(serve, visit):
    requester = serve(workers=[person("ana")])
    old, new = requester.new("link", name="ana"), requester.new("link", name="ana")
    page = visit(old.link)
    expect(page.locator("main")).to_contain_text("not valid")
    page.evaluate("(link) => { location.href = link; }", new.link)
    expect(page.locator("#question")).to_be_visible()


def test_the_overview_updates_and_keeps_the_focus_and_what_is_typed(serve, visit):
    requester = serve(workers=[person("ana")])
    (ana := requester.new("link", name="ana")).task()
    page = visit(requester.link)
    page.get_by_label("Name").fill("half a na")
    button(page, "New link for ana").focus()
    page.keyboard.press("Tab")
    ana.answer(3)
    requester.post("invite", name="bo", price=0.05)
    expect(page.get_by_role("row", name="ana")).to_contain_text("0.15")
    expect(button(page, "Revoke for bo")).to_be_visible()
    expect(button(page, "Revoke for ana")).to_be_focused()
    expect(page.get_by_label("Name")).to_have_value("half a na")


def test_one_browser_holds_several_links_until_one_is_revoked(serve, visit):
    requester = serve()
    requester.post("pause", paused=True)
    ana = requester.new("invite", name="ana", price=0.05)
    overview = visit(requester.link)
    (page := overview.context.new_page()).goto(ana.link)
    expect(page.locator("h1")).to_have_text("The job is paused")
    assert ana.key not in page.url
    reply(overview)
    button(overview, "Revoke for ana").click()
    expect(page.locator("main")).to_contain_text("not valid")
