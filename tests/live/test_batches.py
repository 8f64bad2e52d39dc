"""A row of a batch file reaches its own task and person, or nobody."""

import hashlib
import shutil

import pytest

from labelsure.live.campaign import LiveCampaign
from tests.live.jobs import Job, filled, person, read_rows, simulated, truth, write_rows


def trip(job):
    job("run", "--yes")
    path = job.batches()["lead"]
    return write_rows(path, filled(path))


def with_request_keys(job, path):
    """The file as ledger format 0001 keyed it."""
    with LiveCampaign.open(job.folder) as campaign, campaign.reading() as state:
        ids, commitment = state.share("lead").tolist(), state.commitment
    checks = (hashlib.sha256(f"{commitment} {request}".encode()).digest()[:6] for request in ids)
    keys = [f"q{i}-" + "".join("bcdfghjkmnpqrstv"[b % 16] for b in check) for i, check in zip(ids, checks, strict=True)]
    return write_rows(path, [row | {"request": key} for row, key in zip(read_rows(path), keys, strict=True)])


@pytest.mark.parametrize("rekey", [lambda job, path: path, with_request_keys])
def test_files_from_before_a_restored_backup_land_on_no_other_task(tmp_path, rekey):
    job = Job(tmp_path, count=1500, expert=person("lead", 1), workers=[simulated("model", accuracy=0.85)])
    ledger, backup = job.folder / "ledger.sqlite", job.folder / "backup"
    assert "left out" not in job("ingest", rekey(job, trip(job))).text
    shutil.copy(ledger, backup)
    lost = []
    while job("run", "--yes").code:
        lost.append(rekey(job, trip(job)))
        job("ingest", lost[-1])
    shutil.copy(backup, ledger)
    said = ""
    while job("run", "--yes").code:
        said += job("ingest", *lost).text
        for path in job.batches().values():
            assert job("ingest", write_rows(path, filled(path))).code == 0
    assert "left out" in said
    assert all(answer.label == truth(int(answer.task[1:])) for answer in job.answers() if answer.worker == "lead")
    job.certify()


def test_a_file_does_not_answer_for_whoever_took_its_place_after_a_restore(tmp_path):
    job = Job(tmp_path, count=20, workers=[], policy="majority")
    with job.start():
        pass
    shutil.copy(job.folder / "ledger.sqlite", job.folder / "backup")
    job.edit(workers=[person("ana")])
    job("run")
    path = job.batches()["ana"]
    shutil.copy(job.folder / "backup", job.folder / "ledger.sqlite")
    job.edit(workers=[person("bo")])
    job("run")
    assert "20 answers were left out" in job("ingest", write_rows(path, filled(path))).text
    assert job.answers() == []


@pytest.mark.parametrize(("workers", "act"), [([simulated("model")], "run"), ([], "export")])
def test_a_cell_can_be_corrected_until_it_is_acted_on(new_job, workers, act):
    job = new_job(count=400, expert=person("lead", 1), workers=workers)
    path = trip(job)
    right = read_rows(path)
    slipped = [right[0] | {"label": "(skip)"}, *right[1:]]
    job("ingest", write_rows(path, slipped))
    spent = job.status()["spent"]
    assert "0 new answers, 1 corrected" in job("ingest", write_rows(path, right)).text
    assert None not in {answer.label for answer in job.answers()}
    assert job.status()["spent"] == spent
    job(act)
    code, text = job("ingest", write_rows(path, slipped))
    assert (code, "line 2: this was answered" in text) == (2, True)
