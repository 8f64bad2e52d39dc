"""Replay with the tasks' text."""

import json

import numpy as np
import pytest

from labelsure import tables
from labelsure.experiments import replay
from labelsure.experiments.content import RecordedTasks
from tests.api.texts import FirstWord, messages
from tests.experiments.recordings import run_command, write

TRUTH = messages(1000)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """The tasks file is in another order than the truth, and has a row more and a column of labels."""
    monkeypatch.chdir(tmp_path)
    rows = [(f"t{i}", text, name) for i, (text, name) in enumerate(TRUTH.items())]
    write(tmp_path / "truth.csv", ["task", "label"], [row[::2] for row in rows])
    write(tmp_path / "tasks.csv", ["id", "body", "verdict"], [("extra", "one more", "ham"), *rows[::-1]])
    write(tmp_path / "none.csv", ["task", "worker", "label"], [])
    write(tmp_path / "prices.csv", ["worker", "price"], [])
    return ["replay", "--truth", "truth.csv", "--expert-price", "1", "--max-error", "0.1", "--seed", "1", "--runs", "2"]


def test_texts_and_vectors_follow_the_truths_tasks_and_no_label_is_read(command):
    np.save("v.npy", np.arange(1000, -1, -1)[:, None])
    truth = tables.read_truth("truth.csv")
    content, [note] = RecordedTasks("tasks.csv", tables.ReadOptions(), (), "v.npy").content(truth, ["is_spam", 0])
    assert (content.label_texts, content.label_vectors) == (["is spam", ""], None)
    numbers = [int(task[1:]) for task in truth.tasks]
    assert content.texts == [list(TRUTH)[number] for number in numbers]
    assert content.vectors[:, 0].tolist() == numbers
    assert "'body' and the vectors of v.npy" in note


@pytest.mark.parametrize("answers", [[], ["none.csv", "--prices", "prices.csv"]])
def test_a_recording_with_no_answers_is_replayed_and_reported(command, answers, capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(replay, "make_policy", lambda name: FirstWord())
    command += [*answers, "--tasks", "tasks.csv", "--processes", "1"]
    status, output, errors = run_command(capsys, *command, "--json")
    assert status == 0, errors
    for run in json.loads(output)["policies"][0]["runs"]:
        assert run["settled_by_text"] == run["saved_by_text"] == 1000 - run["cost"] > 500
    status, output, errors = run_command(capsys, *command, "--report", "r.html")
    assert status == 0, errors
    assert "Settled by text" in output
    assert "Settled by text" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ([], "Add --tasks FILE"),
        (["none.csv", "--embeddings", "v.npy"], "--embeddings needs the tasks"),
        (["--tasks", "truth.csv"], "No column of the tasks holds text"),
        (["--tasks", "tasks.csv", "--text-column", "title"], "no column 'title'"),
        (["--tasks", "few.csv"], "The tasks lack 't1'"),
    ],
)
def test_bad_input_is_refused(command, more, message, capsys, tmp_path):
    write(tmp_path / "few.csv", ["task", "text"], [("t0", "hello there")])
    status, _, errors = run_command(capsys, *command, *more)
    assert (status, message in " ".join(errors.split())) == (2, True), errors


def test_the_router_learns_from_the_text_in_other_processes_too(command, capsys):
    status, output, errors = run_command(capsys, *command, "--tasks", "tasks.csv", "--processes", "2", "--json")
    assert status == 0, errors
    assert all(run["cost"] < 400 for run in json.loads(output)["policies"][0]["runs"])
