"""A new campaign takes over the expert's exported labels, but only while they are still the expert's."""

import pytest

from tests.live.jobs import Job, read_rows, simulated, write_rows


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
