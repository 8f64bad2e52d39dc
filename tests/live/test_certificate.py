import hashlib
import json

import pytest

from labelsure.assurance import audit
from labelsure.assurance.certificate import Certificate
from labelsure.live.campaign import LiveCampaign
from labelsure.policies import Decision, Policy, Release
from tests.live.jobs import LABELS, Job, filled, labelsure, person, read_rows, truth, write_rows


class Reckless(Policy):
    """Releases everything at once, with every `wrong`-th label wrong."""

    name = "reckless"

    def __init__(self, wrong):
        self.wrong = wrong

    def decide(self, view):
        [tasks] = view.undecided.nonzero()
        return Decision(release=Release(tasks, (tasks + (tasks % self.wrong == 0)) % 2, strikes=12))


@pytest.fixture(params=[20, 3], ids=["strikes to spare", "struck out"])
def certified(request, tmp_path, monkeypatch):
    monkeypatch.setattr("labelsure.live.storage.ledger.storage.make_policy", lambda name: Reckless(request.param))
    job = Job(tmp_path)
    assert job("run").code == 0
    return job.certify()


def forge(path, change):
    """Edit a certificate as one would who knows to mend its checksum."""
    certificate = Certificate.model_validate_json(path.read_text())
    change(certificate)
    certificate.sha256 = certificate.digest()
    forged = path.with_name("forged.json")
    forged.write_text(certificate.model_dump_json())
    return forged


def test_any_changed_label_fails(certified):
    certificate, labels = certified
    rows = read_rows(labels)
    for how in {row["settled"] for row in rows}:
        row = next(row for row in rows if row["settled"] == how)
        for label in {*LABELS, "", "eggs"} - {row["label"]}:
            write_rows(labels, [row | {"label": label} if other is row else other for other in rows])
            code, text = labelsure("verify", certificate, labels)
            assert (code, repr(row["task"]) in text) == (1, True)
    assert labelsure("verify", certificate, write_rows(labels, rows[1:])).code == 1
    assert labelsure("verify", certificate, write_rows(labels, [*rows, rows[0] | {"task": "new"}])).code == 1
    assert labelsure("verify", certificate, write_rows(labels, rows[::-1])).code == 0


def test_any_changed_way_of_settling_fails(certified):
    certificate, labels = certified
    rows = read_rows(labels)
    for how in {row["settled"] for row in rows}:
        row = next(row for row in rows if row["settled"] == how)
        for claim in {"released", "audited", "expert", ""} - {how}:
            write_rows(labels, [row | {"settled": claim} if other is row else other for other in rows])
            code, text = labelsure("verify", certificate, labels)
            assert (code, repr(row["task"]) in text) == (1, True)
    write_rows(labels, [{"task": row["task"], "label": row["label"]} for row in rows])
    assert labelsure("verify", certificate, labels).code == 0


def test_forgeries_fail(certified):
    path, labels = certified

    def other_secret(forged):
        forged.audit.secret, forged.secret_sha256 = "00", hashlib.sha256(b"\0").hexdigest()

    def fewer_audits(forged):
        proof = forged.audit
        proof.rate *= 0.99
        proof.audited = audit.coins(bytes.fromhex(proof.secret), 0, 600, proof.rate).nonzero()[0].tolist()

    def unanswered(forged):
        del forged.audit.expert_labels[forged.audit.releases[forged.audit.audited[0]][0]]

    forgeries = [
        (lambda forged: setattr(forged.audit, "secret", "00"), "not the one committed to"),
        (other_secret, "not those that the coins chose"),
        (lambda forged: forged.audit.audited.pop(0), "not those that the coins chose"),
        (lambda forged: forged.audit.struck.pop(), "strikes are not those"),
        (lambda forged: forged.audit.releases.reverse(), "audit has no answer|strikes are not those"),
        (lambda forged: forged.audit.releases.append(forged.audit.releases[0]), "released twice"),
        (unanswered, "audit has no answer"),
        (fewer_audits, "audit rate is below"),
        (lambda forged: setattr(forged.audit, "max_strikes", 13), "audit rate is below"),
        (lambda forged: setattr(forged, "max_error", 0.05), "audit rate is below"),
        (lambda forged: setattr(forged, "confidence", 0.99), "audit rate is below"),
        (lambda forged: setattr(forged, "tasks", 6000), "as many tasks"),
        (lambda forged: setattr(forged, "promise", "No label is wrong."), "its promise"),
    ]
    assert labelsure("verify", forge(path, lambda forged: None), labels).code == 0
    for change, faults in forgeries:
        code, text = labelsure("verify", forge(path, change), labels)
        assert code == 1
        assert any(fault in text for fault in faults.split("|")), text
    path.write_text(path.read_text().replace('"lead"', '"someone else"'))
    assert "was edited" in labelsure("verify", path, labels).text
    assert labelsure("verify", labels, path).code == 1


def test_an_unfinished_export_is_not_assured_and_keeps_the_secret(tmp_path, monkeypatch):
    monkeypatch.setattr("labelsure.live.storage.ledger.storage.make_policy", lambda name: Reckless(20))
    job, certificate, labels = Job(tmp_path, expert=person("lead")), tmp_path / "c.json", tmp_path / "labels.csv"
    job("run")
    batch = job.batches()["lead"]
    job("ingest", write_rows(batch, filled(batch)[:20]))
    code, text = job("export", "-o", labels, "--certificate", certificate)
    assert (code, "Not assured" in text) == (3, True)
    assert {row["assured"] for row in read_rows(labels)} == {"no"}
    assert 20 <= sum(row["label"] != "" for row in read_rows(labels)) < 600
    with LiveCampaign.open(tmp_path) as campaign, campaign.reading() as state:
        assert state.secret.hex() not in certificate.read_text() + text + job("status", "--json").text
    assert json.loads(certificate.read_text())["secret_sha256"] == job.status()["commitment"]
    assert labelsure("verify", certificate, labels).code == 1


def test_after_the_last_strike_the_forecast_is_the_experts_bill(tmp_path, monkeypatch):
    monkeypatch.setattr("labelsure.live.storage.ledger.storage.make_policy", lambda name: Reckless(3))
    job = Job(tmp_path, expert=person("lead", 0.5))
    job("run")
    batch = job.batches()["lead"]
    job("ingest", write_rows(batch, filled(batch)))
    forecast = job.status()["forecast"]
    job.finish_by_file()
    assert forecast == [job.status()["spent"]] * 2


def test_a_task_that_the_expert_skips_is_certified_without_a_label(tmp_path):
    job = Job(tmp_path, 20, expert=person("lead"), max_error=0)
    while job("run").code:
        batch = job.batches()["lead"]
        job("ingest", write_rows(batch, filled(batch, lambda number: truth(number) if number % 2 else "(skip)")))
    certificate, labels = job.certify()
    assert "tasks have no label" in labelsure("verify", certificate, labels).text
    assert "" in {row["label"] for row in read_rows(labels)}


def test_a_policy_without_an_audit_is_never_assured(tmp_path):
    job = Job(tmp_path, policy="majority")
    assert "not assured" in job("run").text
    job("export", "-o", tmp_path / "labels.csv", "--certificate", tmp_path / "c.json")
    assert labelsure("verify", tmp_path / "c.json", tmp_path / "labels.csv").code == 1
