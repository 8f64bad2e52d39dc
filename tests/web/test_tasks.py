"""Every task can be read, or cannot be answered."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.live.jobs import person, write_rows
from tests.web.browsing import PHONE, button, fits, press, settle

MANY = [f"class {i}" for i in range(58)] + ["sea lion", "mountain lion"]
MARKUP = '<img src=x onerror="document.title=1"></h1>{{ 7 * 7 }} &amp; ' + "w" * 200


@pytest.fixture
def at_work(serve):
    """Returns the link of a worker whose tasks all have this image, and this text before their number."""

    def start(text="Which?", image=None, **settings):
        def prepare(job):
            if image:
                image(job.folder / "a.png")
            rows = [{"task": i, "text": f"{text} {i}", "file": "a.png"} for i in range(400)]  # equal ones would merge
            write_rows(job.folder / "tasks.csv", rows)

        requester = serve(prepare=prepare, image="file" if image else None, workers=[person("o'neil")], **settings)
        (worker := requester.new("link", name="o'neil")).task()
        return worker.link

    return start


def labels(serve):
    return [answer.label for answer in serve.job.answers()]


def test_text_stays_text_and_an_image_shows_on_a_phone(serve, at_work, visit):
    page = visit(at_work(MARKUP, Image.new("RGB", (900, 300)).save, labels=[MARKUP, '"ham"']), **PHONE)
    expect(page.get_by_role("heading")).to_contain_text(f"Spam? {MARKUP} ")
    expect(page.get_by_role("heading")).to_be_focused()
    expect(page.get_by_role("img")).to_have_js_property("naturalWidth", 900)
    button(page, MARKUP).tap()
    expect(page.locator("#last")).to_contain_text(MARKUP)
    assert (labels(serve), fits(page)) == ([MARKUP], True)


def test_a_long_task_with_many_labels_opens_at_its_start_and_can_be_skipped(serve, at_work, visit):
    page = visit(at_work("A long story. " * 400, labels=MANY), **PHONE)
    expect(page.locator("#question")).to_be_focused()
    settle(page)
    assert page.evaluate("scrollY") == 0
    press(page, "s")
    settle(page)
    page.keyboard.type("/sea lion")
    press(page, "Enter")
    assert labels(serve) == [None, "sea lion"]


def test_part_of_a_label_offers_those_that_match_and_no_script_is_needed(serve, at_work, visit):
    page = visit(link := at_work(labels=MANY), java_script_enabled=False)
    page.get_by_label("Your link").fill(link)
    button(page, "Go on").click()
    for typed, offered in ("zebra", []), ("Lion", ["sea lion", "mountain lion"]):
        page.get_by_label("Type to find").fill(typed)
        button(page, "Answer").click()
        expect(page.locator("#matches")).to_contain_text(typed)
        expect(page.locator(".labels bdi")).to_have_text(offered)
    assert labels(serve) == []
    button(page, "mountain lion").click()
    expect(page.locator("#answers")).to_have_text("1")
    assert labels(serve) == ["mountain lion"]


@pytest.mark.parametrize(
    "image", [lambda path: path.write_text("cut short"), lambda path: Image.new("RGB", (9, 9)).save(path, "TIFF")]
)
def test_an_image_that_cannot_be_shown_can_only_be_skipped(serve, at_work, visit, image):
    page = visit(at_work(image=image))
    expect(page.get_by_role("alert")).to_contain_text("The image cannot be shown")
    expect(button(page, "spam")).to_be_disabled()
    settle(page)
    page.keyboard.press("1")
    press(page, "s")
    assert labels(serve) == [None]


def test_a_slow_image_is_waited_for(serve, at_work, visit):
    page, held = visit(at_work(image=Image.new("RGB", (90, 90)).save)), []
    expect(button(page, "spam")).to_be_enabled()
    page.route("**/image/*", lambda route: held.append(route), times=1)
    page.reload(wait_until="domcontentloaded")
    expect(page.get_by_role("status")).to_contain_text("The image is loading")
    expect(button(page, "spam")).to_be_disabled()
    held[0].continue_()
    button(page, "ham").click()
    expect(page.locator("#answers")).to_have_text("1")


def test_a_tall_image_is_wide_enough_on_a_phone_and_can_be_enlarged(at_work, visit):
    page = visit(at_work(image=Image.new("RGB", (600, 2400)).save), **PHONE)
    expect(button(page, "spam")).to_be_enabled()
    box = page.get_by_role("img").bounding_box()
    assert (box["width"] > 270, round(box["height"] / box["width"]), fits(page)) == (True, 4, True)
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Enlarge").tap()
    expect(opened.value.locator("img")).to_have_js_property("naturalHeight", 2400)
