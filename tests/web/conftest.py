from contextlib import ExitStack

import pytest

from tests.live.conftest import new_database, new_job, repeatable_coins  # noqa: F401 - fixtures
from tests.live.jobs import Job, person
from tests.web.serving import in_thread


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Serves a new job, with a person as its expert, and returns the requester's client. `router` is a stub."""
    monkeypatch.setattr("labelsure.web.services.working._SECONDS_OF_GRACE", 0)
    with ExitStack() as servers:

        def start(count=None, router=None, prepare=lambda job: None, url=None, **settings):
            if router:
                monkeypatch.setattr("labelsure.live.storage.ledger.storage.make_policy", lambda name: router())
            count = count or (60 if router else 400)  # with few tasks, `adaptive` leaves them all to the expert
            start.job = Job(tmp_path / "job", count, **{"expert": person("lead", 0.5), "workers": [], **settings})
            prepare(start.job)
            return servers.enter_context(in_thread(start.job, url))

        yield start


@pytest.fixture
def visit(chromium):
    """Opens a link in a browser of its own, and checks at the end that no page broke or reached for another host."""
    contexts, problems = [], []

    def open_link(link, **options):
        contexts.append(context := chromium.new_context(**options))
        context.set_default_timeout(30_000)
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and problems.append(said.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or problems.append(sent.url))
        page.goto(link)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not problems
