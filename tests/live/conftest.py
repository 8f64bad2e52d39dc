import os
from contextlib import ExitStack
from functools import partial

import pytest

from labelsure.engine import new_secret
from tests.live import endpoint, postgres
from tests.live.jobs import Job, llm, truth


@pytest.fixture(autouse=True)
def repeatable_coins(monkeypatch, request):
    secrets = (new_secret(f"{request.node.name} {number}") for number in range(100))
    monkeypatch.setattr("labelsure.live.campaign.new_secret", lambda: next(secrets))


@pytest.fixture(scope="session")
def new_database():
    if not postgres.programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with postgres.server() as make:
        yield make


@pytest.fixture(params=["sqlite", "postgresql"])
def new_job(request, tmp_path):
    """Makes a job, once on each kind of ledger."""
    url = request.getfixturevalue("new_database")() if request.param == "postgresql" else None
    return partial(Job, tmp_path / "job", database=url)


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda respond: servers.enter_context(endpoint.serving(respond))


@pytest.fixture
def scripted(tmp_path, serve, monkeypatch):
    """Makes a job in which one LLM answers every task. Its server first gives the `script`, and then the truth."""
    monkeypatch.setenv("TEST_KEY", endpoint.KEY)
    monkeypatch.setattr("labelsure.workers.llm.pacing.random.uniform", lambda *_: 0)

    def make(*script, count=1, respond=lambda request: None, budget=None, expert=False, **worker):
        script = list(script)

        def handle(handler, request):
            assert handler.path == "/v1/chat/completions"
            assert handler.headers["Authorization"] == f"Bearer {endpoint.KEY}"
            job.requests.append(request)
            if script:
                return script.pop(0)
            return respond(request) or endpoint.labelled(truth(endpoint.number_in(request)))

        def edit_model(**changes):
            model.update(changes)
            job.edit()

        model = llm("model", serve(handle), api_key_env="TEST_KEY", **worker)
        staff = {"expert": model, "workers": []} if expert else {"workers": [model], "policy": "majority"}
        job = Job(tmp_path, count, budget=budget, **staff)
        job.requests, job.edit_model = [], edit_model
        return job

    return make
