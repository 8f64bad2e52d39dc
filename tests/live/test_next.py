"""One command from each filled sheet to the next."""

import shlex
from pathlib import Path

import openpyxl
import pytest

from tests.live.jobs import Job, filled, labelsure, opinion, person, read_rows, simulated, truth, write_rows


def delivered(folder, accuracy=0.99, count=1000, **settings):
    """A job that holds a vendor's labels, with a person as the expert."""
    held = [{"file": "vendor.csv", "worker": "vendor"}]
    job = Job(folder, count, **{"expert": person("lead", 0.5), "workers": [], "held": held} | settings)
    write_rows(folder / "vendor.csv", [{"task": f"t{i}", "label": opinion("v", i, accuracy)} for i in range(count)])
    return job


def suggested(ran):
    """The arguments of the command with which the output ends."""
    return shlex.split(ran.text.splitlines()[-1].partition(": labelsure ")[2])


def follow(job):
    """Fill in each sheet and type what is suggested. Return the last output, and the rows of each sheet."""
    ran, sizes = job("next", "--yes"), []
    while ran.code == 3:
        sheet = Path(suggested(ran)[-1])
        sizes.append(len(read_rows(write_rows(sheet, filled(sheet)))))
        ran = labelsure(*suggested(ran), "--yes")
    return ran, sizes


def test_the_suggested_commands_lead_to_labels_that_verify(tmp_path):
    job = delivered(tmp_path / "my job")
    ran, sizes = follow(job)
    assert (ran.code, "With 95% confidence" in ran.text) == (0, True)
    assert sum(sizes) == job.worker("lead")["answers"] < 500
    assert "The certificate holds" in labelsure(*suggested(ran)).text
    labels = job.folder / "result/labels.csv"
    before = labels.read_bytes()
    assert [row["text"] for row in read_rows(labels)] == [f"message {i}" for i in range(1000)]
    assert (job("next").code, labels.read_bytes()) == (0, before)


def test_the_cap_on_sheets_is_kept_from_one_command_to_the_next(tmp_path):
    ran, sizes = follow(delivered(tmp_path, accuracy=0.85, max_sheets=2))
    assert (ran.code, len(sizes)) == (0, 2)


def test_a_sheet_that_is_bad_or_half_filled_is_kept_and_asked_for_again(tmp_path):
    job = delivered(tmp_path)
    sheet = Path(suggested(job("next"))[-1])
    blank, rows = read_rows(sheet), filled(sheet)
    ran = job("next", write_rows(sheet, [rows[0] | {"label": "eggs"}, *rows[1:]]))
    assert (ran.code, "line 2" in ran.text, job.worker("lead")["answers"]) == (2, True, 0)
    ran = job("next", write_rows(sheet, rows[:5] + blank[5:]))
    assert (ran.code, f"{len(rows) - 5} open for lead" in ran.text) == (3, True)
    assert list(sheet.parent.iterdir()) == [Path(suggested(ran)[-1])] == [sheet]
    assert read_rows(sheet)[:5] == rows[:5]


def test_a_workbook_is_followed_by_a_workbook(tmp_path):
    job = delivered(tmp_path, accuracy=0.8)
    first = Path(suggested(job("next", "--xlsx"))[-1])
    book = openpyxl.load_workbook(first)
    for _, question, label in book.active.iter_rows(min_row=2):
        label.value = truth(int(question.value.split()[-1]))
    book.save(first)
    job("ingest", first)
    second = Path(suggested(job("next", "--yes"))[-1])
    assert (second.suffix, second.exists(), second == first) == (".xlsx", True, False)


@pytest.mark.parametrize(("accuracy", "code", "word"), [(1, 0, "Pass"), (0.4, 1, "Fail")])
def test_a_verdict_comes_from_one_sheet_and_is_the_exit_status(tmp_path, accuracy, code, word):
    job = delivered(tmp_path, accuracy, policy="pass-or-fail")
    ran, sizes = follow(job)
    verdict = job.status()["verdict"]
    assert (ran.code, sizes, verdict["passed"]) == (code, [verdict["checked"]], code == 0)
    assert f"\n{word}: with 95% confidence" in ran.text
    assert verdict["sentence"] in job("status").text
    assert job("run").code == code
    assert not (tmp_path / "result").exists()


def test_a_job_that_held_no_labels_gets_no_verdict_by_a_change_of_policy(tmp_path):
    job = Job(tmp_path, 20, policy="majority", workers=[])
    job("run")
    job.edit(policy="pass-or-fail")
    assert "Fail" not in job("next").text


def test_a_job_that_is_stopped_says_how_to_go_on_and_delivers_nothing(tmp_path):
    job = Job(tmp_path, budget=1, expert=simulated("lead", 0.5))
    ran = job("next")
    assert (ran.code, suggested(ran)) == (3, ["next", str(tmp_path)])
    assert not (tmp_path / "result").exists()


def test_the_result_is_not_written_over_the_tasks(tmp_path):
    job = Job(tmp_path, count=20, tasks="result/labels.csv")
    (tmp_path / "result").mkdir()
    tasks = (tmp_path / "tasks.csv").rename(tmp_path / "result/labels.csv")
    assert "one of the campaign's own files" in job("next").text
    assert "settled" not in read_rows(tasks)[0]


@pytest.mark.parametrize("cap", [0, 1, 2.5, True, "few"])
def test_a_cap_on_sheets_is_a_whole_number_that_leaves_room_for_an_audit(tmp_path, cap):
    ran = Job(tmp_path, max_sheets=cap)("next")
    assert (ran.code, "max_sheets" in ran.text) == (2, True)
