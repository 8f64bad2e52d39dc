"""The pages in Chromium, behind the TLS proxy that the manual describes."""

import os
import re
from contextlib import ExitStack
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from tests.live.jobs import Job, person
from tests.live.postgres import free_port
from tests.web import nginx
from tests.web.serving import Client, in_thread, until

HOST = "label.labelsure.localhost"  # a browser takes any name under "localhost" to be loopback


class Site(NamedTuple):
    url: str  # the proxy's
    link: str  # the requester's
    requester: Client  # calls the server directly


@pytest.fixture
def site(tmp_path):
    if not nginx.program():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    job, port = Job(tmp_path / "job", expert=person("lead", 0.5), workers=[]), free_port()
    url = f"https://{HOST}:{port}"
    with (
        in_thread(job, url) as requester,
        nginx.proxy(tmp_path, HOST, port, str(requester.http.base_url).rstrip("/")),
    ):
        yield Site(url, (job.folder / "private-link.txt").read_text().strip(), requester)
    assert (tmp_path / "access.log").read_text() == ""  # or it would hold an open invitation's key


@pytest.fixture
def visit(chromium, site):
    """Opens a link in a browser of its own. Checks at the end that no link, form or redirect went round the proxy."""
    addresses, problems = [], []

    def open_link(link):
        page = pages.enter_context(chromium.new_page(ignore_https_errors=True))
        page.on("request", lambda sent: addresses.append(sent.url))
        page.on("pageerror", problems.append)
        page.goto(link)
        return page

    with ExitStack() as pages:
        yield open_link
    assert [address for address in addresses if not address.startswith(f"{site.url}/")] == problems == []


def invite(overview, name):
    overview.get_by_label("Name").fill(name)
    overview.locator("form", has=overview.get_by_label("Name")).get_by_label("Price").fill("0.05")
    overview.get_by_role("button", name="Make their link").click()
    return overview.locator("#link").input_value()


def answer(page, site, name):
    """Press a label until that counts, since a page may ignore input just after a task appears."""

    def counted():
        page.get_by_role("button", name="spam", exact=True).click()
        return site.requester.member(name)["answers"]

    until(counted)


def assert_cookies_need_tls(page):
    cookies = page.context.cookies()
    assert {(cookie["domain"], cookie["secure"], cookie["httpOnly"]) for cookie in cookies} == {(HOST, True, True)}


def test_a_person_is_invited_and_answers(site, visit):
    overview = visit(site.link)
    link = invite(overview, "ana")
    assert link.startswith(f"{site.url}/#")
    page = visit(link)
    answer(page, site, "ana")
    page.reload()  # with only the cookie
    expect(page.locator("#question")).to_be_visible()
    assert link.partition("#")[2] not in page.url
    assert_cookies_need_tls(page)
    assert_cookies_need_tls(overview)

    overview.get_by_role("link", name="Back to the overview").click()
    with overview.expect_download() as download:
        overview.locator("a[href$='answers.csv']").click()
    assert download.value.url.startswith(f"{site.url}/")
    assert ",ana,spam" in download.value.path().read_text(encoding="utf-8-sig").replace('"', "")


def test_a_participant_joins_by_an_open_link(site, visit):
    link = site.requester.post("open-invitation", price=0.03, places=5, answers_each=100)["link"]
    assert link.startswith(f"{site.url}/")
    page = visit(f"{link}?PROLIFIC_PID={(participant := '5f1a' * 6)}")
    page.get_by_role("button", name="Join").click()
    answer(page, site, f"crowd-{participant}")
    assert_cookies_need_tls(page)


def test_a_slash_too_many_does_not_lead_to_plain_http(site, visit):
    link = site.requester.post("open-invitation", price=0.03, places=5, answers_each=100)["link"]
    expect(visit(f"{link}/").get_by_role("button", name="Join")).to_be_visible()


def test_a_form_on_a_neighbouring_site_is_refused(site, chromium):
    """The browser sends the cookie with it, as the two share a domain."""
    with chromium.new_page(ignore_https_errors=True) as page:
        page.goto(site.link)
        form = page.locator("form", has=page.get_by_role("button", name="Pause"))
        copy = form.evaluate("form => (form.action = form.action, form.outerHTML)")
        page.route(
            neighbour := site.url.replace("label.", "blog.", 1),
            lambda route: route.fulfill(body=copy, content_type="text/html"),
        )
        page.goto(neighbour)
        with page.expect_response(re.compile(HOST)) as reply:
            page.get_by_role("button").click()
        assert "key=" in reply.value.request.header_value("cookie")
        assert reply.value.status == 403
    assert site.requester.phase() != "paused"
