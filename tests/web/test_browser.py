"""The pages, in Chromium."""

from decimal import Decimal

from PIL import Image
from playwright.sync_api import expect

from tests.live.jobs import labelsure, person, read_rows, write_rows
from tests.web.routers import Haggler
from tests.web.serving import number

PHONE = {"viewport": {"width": 340, "height": 640}, "has_touch": True, "is_mobile": True}
MARKUP = '<img src=x onerror="document.title=1"></h1>{{ 7 * 7 }} &amp; ' + "w" * 200

expect.set_options(timeout=60_000)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def take_link(page):
    link = page.locator("#link").input_value()
    page.get_by_role("link", name="Back to the overview").click()
    return link


def label_by_keys(page):
    """Answer the tasks that are waiting, and say how many there were."""
    page.reload()
    done = 0
    while (question := page.locator("#question")).count():
        with page.expect_navigation():
            page.keyboard.press(str(1 + number(question.inner_text()) % 2))
        done += 1
    return done


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_from_invitation_to_certificate_and_payout(serve, visit, tmp_path):
    requester = serve(40, router=Haggler, ceiling=0.1, wage_floor=0.02, max_error=0.25, budget=30)
    overview = visit(requester.link)
    button(overview, "Make a link for lead").click()
    pages = {"lead": visit(take_link(overview))}
    for name in "ana", "bo", "cy":
        overview.get_by_label("Name").fill(name)
        overview.get_by_label("Pay to").fill(f"{name}@example.org")
        button(overview, "Make their link").click()
        pages[name] = visit(take_link(overview))
    expect(pages["lead"].locator("h1")).to_have_text("No work is waiting for you")
    for name, bid in ("ana", "0.03"), ("bo", "0.04"), ("cy", "0.07"):
        pages[name].get_by_label("The least that you would accept").fill(bid)
        button(pages[name], "Place my bid").click()
    expect(pages["ana"].locator("#question")).to_be_visible()  # by itself
    expect(pages["ana"].locator("#price")).to_have_text("0.04")
    expect(pages.pop("cy").locator("h1")).to_have_text("Your part has ended")

    counts = dict.fromkeys(pages, 0)
    while requester.phase() != "done":
        for name, page in pages.items():
            counts[name] += label_by_keys(page)
    assert counts["ana"] + counts["bo"] == 40 > counts["lead"] > 0
    expect(pages["ana"].locator("h1")).to_have_text("The job is done")
    expect(overview.locator("#phase")).to_contain_text("Done, and assured")  # by itself too
    expect(overview.get_by_role("img", name="Spend by round")).to_be_visible()

    certificate, labels = download(overview, "Certificate", tmp_path), download(overview, "Labels", tmp_path)
    assert labelsure("verify", certificate, labels).code == 0
    overview.get_by_role("button", name="Record a payout").click()
    paid = {row["worker"]: Decimal(row["amount"]) for row in read_rows(download(overview, "CSV", tmp_path))}
    assert paid == {name: count * Decimal("0.5" if name == "lead" else "0.04") for name, count in counts.items()}
    expect(pages["bo"].locator("#earned")).to_have_text(f"{paid['bo']} USD")
    overview.set_viewport_size(PHONE["viewport"])
    assert fits(overview)


def test_a_double_click_a_reload_and_going_back_count_once(serve, visit):
    requester = serve(workers=[person("ana")])
    page = visit(requester.new("link", name="ana").link)
    button(page, "spam").hover()
    for count in 1, 2:  # the second half lands on the next task
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator("#answers")).to_have_text("1")
        page.wait_for_load_state()
    page.reload()
    with page.expect_navigation():
        page.keyboard.press("s")
    page.go_back()
    assert [answer.label for answer in serve.job.answers()] == ["spam", None]

    overview = visit(requester.link)
    button(overview, "Make a link for lead").click()
    link = overview.locator("#link").input_value()
    overview.reload()
    assert overview.locator("#link").input_value() == link


def test_text_stays_text_and_an_image_shows_on_a_phone(serve, visit):
    def prepare(job):
        Image.new("RGB", (900, 300)).save(job.folder / "a.png")
        write_rows(job.folder / "tasks.csv", [{"task": i, "text": MARKUP, "file": "a.png"} for i in range(2)])

    requester = serve(prepare=prepare, image="file", labels=[MARKUP, '"ham"'], workers=[person("o'neil")])
    page = visit(requester.new("link", name="o'neil").link, **PHONE)
    expect(page.get_by_role("heading")).to_have_text(f"Spam? {MARKUP}")
    expect(page.get_by_role("heading")).to_be_focused()
    expect(page.get_by_role("img")).to_have_js_property("naturalWidth", 900)
    assert fits(page)
    button(page, MARKUP).tap()
    expect(page.locator("#answers")).to_have_text("1")
    assert serve.job.answers()[0].label == MARKUP


def test_many_labels_are_typed_and_no_script_is_needed(serve, visit):
    requester = serve(labels=[f"class {i}" for i in range(200)], workers=[person("ana")])
    (ana := requester.new("link", name="ana")).task()
    page = visit(ana.link, java_script_enabled=False)
    page.get_by_label("Your link").fill(ana.link)
    button(page, "Go on").click()
    page.get_by_label("Type to find").fill("class 123")
    button(page, "Answer").click()
    expect(page.locator("#answers")).to_have_text("1")
    assert serve.job.answers()[0].label == "class 123"


def test_a_crowd_goes_from_prolific_to_its_completion_code(serve, visit):
    requester = serve()
    overview = visit(requester.link)
    for label, value in ("Price", "0.03"), ("Places", "1"), ("Most answers", "2"), ("Completion code", "C0DE"):
        overview.locator("#open").get_by_label(label).fill(value)
    button(overview, "Make an open link").click()
    study = overview.get_by_label("Prolific study").input_value()

    page = visit(study.replace("{{%PROLIFIC_PID%}}", "5f1a"), **PHONE)
    button(page, "Join").tap()
    button(page, "spam").tap()
    expect(page.locator("#answers")).to_have_text("1 of 2")
    page.goto(study.replace("{{%PROLIFIC_PID%}}", "5f1a"))
    button(page, "Go on").tap()
    button(page, "ham").tap()
    back = page.get_by_role("link", name="Return to Prolific")
    expect(back).to_have_attribute("href", "https://app.prolific.com/submissions/complete?cc=C0DE")
    assert requester.member("crowd-5f1a")["cost"] == 0.06
    expect(visit(study.replace("{{%PROLIFIC_PID%}}", "late")).locator("h1")).to_contain_text("no places left")


def test_one_browser_holds_several_links_until_one_is_revoked(serve, visit):
    requester = serve()
    requester.post("pause", paused=True)
    ana = requester.new("invite", name="ana", price=0.05)
    overview = visit(requester.link)
    (page := overview.context.new_page()).goto(ana.link)
    expect(page.locator("h1")).to_have_text("The job is paused")
    assert ana.key not in page.url
    overview.on("dialog", lambda question: question.accept())
    button(overview, "Revoke for ana").click()
    expect(page.locator("main")).to_contain_text("not valid")
