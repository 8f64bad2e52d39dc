"""What people do in a browser."""

from playwright.sync_api import expect

from tests.web.serving import number

PHONE = {"viewport": {"width": 340, "height": 640}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=30_000)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def reply(page, agree=True):
    """Answer the next question that the page asks. The list that is returned gets its text."""
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept() if agree else dialog.dismiss()))
    return asked


def settle(page):
    """Wait until the task has been on the screen for long enough to be answered."""
    page.evaluate("Promise.all(document.getAnimations().map((each) => each.finished))")


def press(page, key):
    settle(page)
    with page.expect_navigation():
        page.keyboard.press(key)


def task_on(page):
    return number(page.locator("#question").inner_text())


def take_link(page):
    link = page.locator("#link").input_value()
    page.get_by_role("link", name="Back to the overview").click()
    return link


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
