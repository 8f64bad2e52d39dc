import subprocess
import sys
import tracemalloc

import numpy as np
import polars as pl
import pytest

from labelsure import InputError, aggregate

METHODS = ["dawid-skene", "majority"]


def simulated(accuracies, tasks=2000, classes=4):
    rng = np.random.default_rng(0)
    truth, (task, worker) = (
        rng.integers(classes, size=tasks),
        np.divmod(np.arange(tasks * len(accuracies)), len(accuracies)),
    )
    wrong = (truth[task] + rng.integers(1, classes, len(task))) % classes
    label = np.where(rng.random(len(task)) < np.array(accuracies)[worker], truth[task], wrong)
    return pl.DataFrame({"task": task, "worker": worker, "label": label}), truth


def test_dawid_skene_finds_the_good_workers_and_beats_the_vote():
    accuracies = [0.95, 0.85, 0.4, 0.4, 0.4, 0.25]
    answers, truth = simulated(accuracies)
    fitted, voted = (aggregate(answers, method) for method in METHODS)
    assert fitted.workers["accuracy"].to_list() == pytest.approx(accuracies, abs=0.04)
    assert (fitted.frame["label"].to_numpy() == truth).mean() > (voted.frame["label"].to_numpy() == truth).mean() + 0.05
    assert not fitted.assured
    assert "no promise" in str(fitted)


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_rows_changes_nothing(method):
    answers, _ = simulated([0.6, 0.6], tasks=200)
    shuffled = answers.sample(fraction=1, shuffle=True, seed=1)
    assert aggregate(shuffled, method).frame.equals(aggregate(answers, method).frame)


@pytest.mark.parametrize("method", METHODS)
def test_ties_skips_and_a_single_class(method):
    tied = aggregate([(1, "a", "y"), (1, "b", "x"), (2, "b", "x"), (2, "a", "y")], method)
    assert tied.frame["tied"].to_list() == [True, True]
    assert aggregate([(1, "a", None), (1, "b", "x"), (2, "a", " ")], method).labels == {1: "x", 2: None}
    assert aggregate([("1", "a", None)], method).labels == {"1": None}
    assert aggregate([(1, "a", "task"), (2, "a", "worker")], method).labels == {1: "task", 2: "worker"}


def test_memory_follows_the_answers():
    rng, size = np.random.default_rng(0), 60_000
    columns = {
        "task": np.arange(size) // 3,
        "worker": rng.integers(10_000, size=size),
        "label": rng.integers(5000, size=size),
    }
    aggregate(pl.DataFrame(columns).head(100))
    tracemalloc.start()
    aggregate(pl.DataFrame(columns))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * size


def test_an_unknown_method():
    with pytest.raises(InputError, match="dawid-skene or majority"):
        aggregate([(1, "a", "x")], "vote")


def run(*arguments, text=""):
    command = [sys.executable, "-m", "labelsure", "aggregate", *map(str, arguments)]
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8")


def test_the_command_keeps_labels_and_notes_apart(tmp_path):
    text = "task,judge,label\n=1,a,é\n=1,a,é\n=1,b,é\n=1,c,x\n"
    done = run("-", "--worker-column", "judge", "--method", "majority", "--accuracies", tmp_path / "w.csv", text=text)
    assert done.stdout == "task,label,confidence,answers,tied\n=1,é,0.6667,3,false\n"
    assert "1 repeated answer" in done.stderr
    assert "no promise" in done.stderr
    assert pl.read_csv(tmp_path / "w.csv")["accuracy"].to_list() == [1, 1, 0]


def test_the_command_never_overwrites_its_input(saved):
    path = saved("task,worker,label\n1,a,x\n")
    assert run(path, "-o", path).returncode == 2
    assert path.read_text() == "task,worker,label\n1,a,x\n"


def test_dawid_skene_undoes_a_workers_habit():
    answers, truth = simulated([0.6, 0.6, 0.6, 1.0])
    swaps = (pl.col("worker") == 3) & (pl.col("label") < 2)
    answers = answers.with_columns(label=pl.when(swaps).then(1 - pl.col("label")).otherwise("label"))
    assert (aggregate(answers).frame["label"].to_numpy() == truth).mean() > 0.9


@pytest.mark.parametrize(("workers", "tasks", "classes"), [(2000, 20, 2), (7, 300, 500)])
def test_many_workers_and_many_classes(workers, tasks, classes):
    answers, truth = simulated([0.7] * workers, tasks, classes)
    assert (aggregate(answers).frame["label"].to_numpy() == truth).mean() > 0.98


@pytest.mark.parametrize("method", METHODS)
def test_without_overlap_each_answer_stands_and_no_accuracy_is_claimed(method):
    given = dict(enumerate(["ok"] * 50 + ["spam"] * 8 + ["abuse"] * 2))
    result = aggregate([(task, f"w{task % 12}", label) for task, label in given.items()], method)
    assert result.labels == given
    assert result.workers["accuracy"].null_count() == 12
    assert "12 workers who shared no task" in result.notes[0]


@pytest.mark.parametrize("second_answers", [0.02, 0.3, 1])
def test_a_rare_class_survives_little_overlap(second_answers):
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 5000, p=[0.9, 0.08, 0.02])
    twice = np.flatnonzero(rng.random(5000) < second_answers)
    task = np.concatenate([np.arange(5000), twice])
    worker = np.concatenate([np.arange(5000), twice + rng.integers(1, 12, len(twice))]) % 12
    label = np.where(rng.random(len(task)) < 0.85, truth[task], (truth[task] + rng.integers(1, 3, len(task))) % 3)
    result = aggregate(pl.DataFrame({"task": task, "worker": worker, "label": label}))
    found = result.frame["label"].to_numpy()
    assert set(enumerate(found)) <= set(zip(task, label, strict=True))
    assert (found[truth == 2] == 2).mean() > 0.6
    assert result.workers["compared"].sum() == 2 * len(twice)
    assert result.workers["accuracy"].mean() == pytest.approx(0.85, abs=0.07)


def test_the_prior_does_not_overturn_a_vote_among_equals():
    rng = np.random.default_rng(0)
    votes = rng.random((3000, 3)) < 0.2  # the class is never true, so all its votes are slips
    task, worker = np.divmod(np.arange(votes.size), 3)
    found = aggregate(pl.DataFrame({"task": task, "worker": worker, "label": votes.ravel()})).frame
    assert found["label"].to_list() == (votes.sum(axis=1) > 1).tolist()
    assert found.filter("label")["confidence"].mean() < 0.9


def test_labels_come_back_in_their_own_type():
    frame = pl.DataFrame({"task": [1, 2], "worker": "a", "label": [True, False]})
    assert aggregate(frame).labels == {1: True, 2: False}
    assert aggregate(frame.cast({"label": int}), labels=[0.0, 1.0]).frame["label"].dtype == pl.Float64
    assert aggregate(pl.DataFrame({"task": ["x", "y"], "a": [3, 4], "b": [3, None]})).labels == {"x": 3, "y": 4}
