"""Releases that no worker answered, in results, certificates and the commands."""

from dataclasses import astuple

import numpy as np
import pytest

from labelsure import RunError, Worker, label
from tests.api.texts import LABELS, FirstWord, expert_for, messages
from tests.live.jobs import labelsure, read_rows

TRUTH = messages(1000)
JOB = {"labels": LABELS, "expert": expert_for(TRUTH), "max_error": 0.1, "seed": 0}


def test_with_no_workers_the_saving_is_all_that_the_expert_was_not_paid():
    result = label([*TRUTH, *list(TRUTH)[:100]], policy=FirstWord(), **JOB)
    released = list(result.settled.values()).count("released")
    assert result.assured
    assert astuple(result.by_text) == ((result.frame["settled"] == "released").sum(), 500 - result.cost, None)
    assert result.by_text.tasks > released > 500
    assert f"settled {result.by_text.tasks:,} tasks with no answer bought" in str(result)
    assert result.by_text.sentence in result._repr_html_()
    assert list(result.workers) == ["lead"]
    assert result.classes["spam"].recall > 0.9


def test_a_task_with_a_workers_answer_is_not_credited_to_the_text():
    held = [(text, "vendor", name) for text, name in list(TRUTH.items())[:300]]
    workers = [Worker(name, price, lambda tasks: []) for name, price in [("dear", 0.1), ("cheap", 0.01)]]
    result = label(TRUTH, policy=FirstWord(), workers=workers, answers=held, **JOB)
    alone = list(result.settled.values())[300:].count("released")
    assert astuple(result.by_text) == (alone, alone * 0.5, pytest.approx(alone * 0.01))
    assert result.workers["cheap"].accuracy is None


def test_the_policys_risks_are_scaled_by_the_audit_and_survive_going_on():
    first = label(TRUTH, policy=FirstWord(), budget=10, **JOB)
    assert not first.assured
    result = label(TRUTH, policy=FirstWord(), answers=first.answers, **JOB)
    settled, given = result.frame["settled"].to_numpy(), FirstWord.risk * (1 + np.arange(1000) % 2)
    risks = given * (settled == "released") * 5 / (5 + given[settled == "audited"].sum())
    np.testing.assert_allclose(result.frame["confidence"], 1 - risks, atol=1e-4)
    assert result.estimated_error == pytest.approx(risks.mean())
    assert result.by_text.tasks == (settled == "released").sum()


@pytest.mark.parametrize("risk", [np.nan, -0.1, 0.7])
def test_risks_must_be_chances(risk, monkeypatch):
    monkeypatch.setattr(FirstWord, "risk", risk)
    with pytest.raises(RunError, match="risks that are not chances"):
        label(TRUTH, policy=FirstWord(), **JOB)


def test_the_commands_show_it_from_the_ledger(tmp_path):
    result = label(TRUTH, policy=FirstWord(), folder=tmp_path, **JOB)
    assert result.by_text.sentence in labelsure("status", tmp_path).text
    assert f'"tasks": {result.by_text.tasks}' in labelsure("status", tmp_path, "--json").text
    labels, certificate = tmp_path / "labels.csv", tmp_path / "certificate.json"
    assert labelsure("export", tmp_path, "-o", labels, "--certificate", certificate, "--keep-columns").code == 0
    assert labelsure("verify", certificate, labels).code == 0
    assert [float(row["confidence"]) for row in read_rows(labels)] == result.frame["confidence"].to_list()
