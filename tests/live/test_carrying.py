"""A new campaign takes over the expert's exported labels, but only while they are still the expert's."""

import pytest

from tests.live.jobs import Job, read_rows, simulated, truth, write_rows


def carried(tmp_path, edit=lambda rows: rows, **changes):
    old = Job(tmp_path / "old", 50, workers=[])
    old("run")
    new = Job(tmp_path / "new", 50, workers=[], held=[{"file": "answers.csv"}], **changes)
    old("export", "--answers", new.folder / "answers.csv")
    write_rows(new.folder / "answers.csv", edit(read_rows(new.folder / "answers.csv")))
    said = new("run", "--yes").text
    return new.status()["workers"][0]["held"], "add expert = true" in said


@pytest.mark.parametrize("changes", [{}, {"max_error": 0.02}, {"labels": ["ham", "spam"]}])
def test_the_experts_labels_are_not_bought_again(tmp_path, changes):
    assert carried(tmp_path, **changes) == (50, False)


@pytest.mark.parametrize(
    "changes",
    [{"question": "Rude? {text}"}, {"labels": ["spam", "ham", "eggs"]}, {"expert": simulated("lead", accuracy=0.5)}],
)
def test_labels_for_another_question_or_expert_are_not_the_experts(tmp_path, changes):
    assert carried(tmp_path, **changes) == (0, True)


def test_an_edited_label_is_not_the_experts(tmp_path):
    assert carried(tmp_path, lambda rows: [rows[0] | {"label": "ham"}, *rows[1:]]) == (49, True)


@pytest.mark.parametrize(("header", "keys"), [("", {}), ("ref,", {"task_column": "ref"}), ("case_id,", {})])
def test_labels_in_the_tasks_file_are_held_whatever_its_ids(tmp_path, header, keys):
    job = Job(tmp_path, workers=[], held=[{"file": "tasks.csv", "worker": "vendor"}], encoding="cp1250", **keys)
    rows = [f"{f'{99 - i},' * bool(header)}późno {i},{truth(i)},{truth(i)}\n" for i in range(30)]
    (tmp_path / "tasks.csv").write_text(f"{header}text,label,truth\n" + "".join(rows), "cp1250")
    assert job("run", "--yes").code == 0
    said = [{row.task: row.label for row in job.answers() if row.worker == name} for name in ("vendor", "lead")]
    assert len(said[0]) == 30
    assert said[1].items() <= said[0].items()
