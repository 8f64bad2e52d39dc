import os
from contextlib import ExitStack
from functools import partial

import pytest

from labelsure.engine import new_secret
from tests.live import endpoint, postgres
from tests.live.jobs import Job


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
