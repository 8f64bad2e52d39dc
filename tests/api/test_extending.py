"""Another package adds a policy and a kind of worker through entry points."""

import pytest

from tests.live.jobs import Job

MODULE = """
from labelsure.policies import Decision, Policy
from labelsure.workers.base import Connector, PolledConnector, Reply
from labelsure.workers.registry import Kind
from labelsure.workers.specs import WorkerSpec

class Timid(Policy):
    name = "timid"

    def decide(self, view):
        return Decision(remark="Timid was here.")

class Fixed(WorkerSpec):
    says: int

class Now(Connector):
    def __init__(self, spec, context):
        self.says = spec.says

    def answer(self, tasks, stopping):
        yield from (Reply(self.says) for _ in tasks)

class Later(PolledConnector):
    seconds_between_polls = 0.01

    def __init__(self, spec, context):
        self.says, self.sent = spec.says, []

    def exchange(self, wanted):
        answers, self.sent = dict.fromkeys(self.sent, self.says), wanted
        return answers, []

NOW, LATER = Kind(Fixed, "plugin:Now"), Kind(Fixed, "plugin:Later")
"""
ENTRY_POINTS = (
    "[labelsure.workers]\nnow = plugin:NOW\nlater = plugin:LATER\n[labelsure.policies]\ntimid = plugin:Timid\n"
)


@pytest.mark.parametrize("kind", ["now", "later"])
def test_a_campaign_runs_on_an_installed_policy_and_kind(tmp_path, monkeypatch, kind):
    (tmp_path / "plugin.py").write_text(MODULE)
    (info := tmp_path / "plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(tmp_path)
    expert = {"name": "lead", "kind": kind, "price": 1, "says": 1}
    job = Job(tmp_path / "job", 5, expert=expert, workers=[], policy="timid")
    assert "Timid was here" in job("run", "--wait").text
    assert [answer.label for answer in job.answers()] == ["ham"] * 5
    job.edit(expert=expert | {"kind": "soon"})
    assert f'"{kind}"' in job("run").text
