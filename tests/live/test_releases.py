"""What each release left on its users' disks still works. `releases/store.py` makes the archives."""

import json
import shutil
import tomllib
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from tests.live.jobs import Job, filled, labelsure, read_rows, truth, write_rows

ARCHIVES = sorted(Path(__file__).with_name("releases").glob("*.tar.xz"))


class StoredJob(Job):
    def __init__(self, folder):
        self.folder, self.settings = folder, tomllib.loads((folder / "campaign.toml").read_text())


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name.removesuffix(".tar.xz"))
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def answer_sheet(sheet):
    if sheet.suffix == ".csv":
        return write_rows(sheet, filled(sheet))
    book = openpyxl.load_workbook(sheet)
    for _, question, label in book.active.iter_rows(min_row=2):
        label.value = truth(int(question.value.split()[-1]))
    book.save(sheet)
    return sheet


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_campaign_with_a_sheet_still_out_is_finished(stored, suffix):
    job = StoredJob(stored / "halfway")
    then, now = json.loads((job.folder / "status.json").read_text()), job.status()
    assert then["max_strikes"]
    for figure in "phase", "settled", "spent", "strikes", "max_strikes", "commitment":
        assert now[figure] == then[figure]
    before, lead = job.answers(), job.worker("lead")
    assert (len(before), lead["waiting"] > 0) == (sum(worker["answers"] for worker in then["workers"]), True)

    [sheet] = job.folder.glob(f"batches/*.{suffix}")
    ran = job("ingest", answer_sheet(sheet))
    assert ran.code == 0, ran.text
    assert job.worker("lead")["answers"] == lead["answers"] + lead["waiting"]

    job.finish_by_file()
    certificate, labels = job.certify()
    assert json.loads(certificate.read_text())["secret_sha256"] == then["commitment"]
    assert sum(row["label"] != truth(int(row["task"][1:])) for row in read_rows(labels)) <= 40
    answers = job.answers()
    assert set(before) <= set(answers)
    assert len({(answer.task, answer.worker) for answer in answers}) == len(answers)
    assert all(answer.label == truth(int(answer.task[1:])) for answer in answers if answer.worker == "lead")

    assert job("payouts", "-o", job.folder / "payout-2.csv").code == 0
    paid = [Decimal(row["amount"]) for number in (1, 2) for row in read_rows(job.folder / f"payout-{number}.csv")]
    assert sum(paid) == job.worker("lead")["answers"] * Decimal("0.5")


def test_a_certificate_holds_for_its_labels_and_no_others(stored):
    certificate, labels = stored / "certificate.json", stored / "labels.csv"
    ran = labelsure("verify", certificate, labels)
    assert ran.code == 0, ran.text
    first, *rest = read_rows(labels)
    write_rows(labels, [first | {"label": "ham" if first["label"] == "spam" else "spam"}, *rest])
    assert labelsure("verify", certificate, labels).code == 1
