import json

import numpy as np
import pytest

from benchmarks.bill.text_table import main
from benchmarks.simulated_texts import simulated_texts
from labelsure import label
from tests.benchmarks.recordings import write_case

TASKS = 600


@pytest.fixture
def folder(tmp_path):
    """Two cases, whose vectors give the class away: one with no worker, and one with three."""
    (texts, truth), rng = simulated_texts(TASKS, 2), np.random.default_rng(0)
    write_case(tmp_path, "alone", truth, texts=texts)
    write_case(tmp_path, "crowd", truth, [truth ^ (rng.random(TASKS) < 0.2) for _ in range(3)], texts)
    for case in "alone", "crowd":
        np.save(tmp_path / f"{case}.npy", (np.eye(2, 8)[truth] + rng.normal(0, 0.1, (TASKS, 8)))[::-1])
    return tmp_path


def run(folder, *cases, parts=()):
    options = ["--results", folder / "results", "--vectors", folder, "--runs", 2, "--parts", *parts]
    assert main([str(folder), *cases, *map(str, options)]) == 0


def keep(folder, case, column, **figures):
    (folder / "results" / case).mkdir(parents=True, exist_ok=True)
    (folder / "results" / case / f"{column}.json").write_text(json.dumps(figures))


def kept(folder, case):
    return {path.stem: json.loads(path.read_text())["cost"] for path in (folder / "results" / case).iterdir()}


def test_parts_that_ran_apart_are_joined(folder, capsys):
    for case, cost in ("alone", 0.1), ("crowd", 0.4):
        keep(folder, case, "offline", cost=0.5, pipeline="the best")
        keep(folder, case, "n-grams", cost=cost, worst=0.45, broken=1, count=10)
    keep(folder, "alone", "blind", cost=1, pipeline="a column that the other case lacks")
    run(folder)
    printed = capsys.readouterr().out
    assert "| Case | labelsure | offline | labelsure / offline |" in printed
    assert "| `crowd` | 0.400 | 0.500 | 0.800 | 0.450 | 1 of 10 | the best |" in printed
    assert "| **Geometric mean** | 0.200 | 0.500 | 0.400 |  | 2 of 20 |" in printed
    assert "Not run yet: 'embeddings of alone'" in printed


def test_vectors_of_another_case_are_refused(folder, capsys):
    np.save(folder / "alone.npy", np.ones((TASKS + 1, 8)))
    with pytest.raises(SystemExit):
        run(folder, parts=["embeddings"])
    assert "alone.npy must hold one vector for each row" in capsys.readouterr().err


def test_each_family_of_peers_holds_the_smaller_ones(folder):
    for package in "BARGAIN", "cleanlab", "crowdkit":
        pytest.importorskip(package)
    run(folder, parts=["peers"])
    alone, crowd = kept(folder, "alone"), kept(folder, "crowd")
    assert alone["stock"] < 0.25 < alone["offline"] < alone["blind"] == alone["proxy"] == 1
    assert crowd["stock"] < crowd["offline"] <= crowd["blind"] < 1


def test_active_learning_buys_the_doubtful_tasks_and_no_task_twice():
    pytest.importorskip("sklearn")
    from benchmarks.bill.classifier import rounds

    line = np.linspace(-1, 1, 1_000)
    (first, _), (second, _) = rounds(line[:, None], (line > 0).astype(int), [50, 100], True, np.random.default_rng(0))
    assert (first.sum(), (first & second).sum(), second.sum()) == (50, 50, 100)
    assert np.abs(line[second & ~first]).max() < 0.2


def test_a_classifier_is_not_scored_on_the_labels_that_it_learnt():
    pytest.importorskip("sklearn")
    from benchmarks.bill.classifier import out_of_sample

    rng = np.random.default_rng(0)
    coins = rng.integers(2, size=200)
    assert np.mean(out_of_sample(np.eye(200), coins, 2, rng).argmax(1) == coins) < 0.6


def test_labelsure_is_given_what_its_part_names_in_the_order_of_the_tasks(folder, monkeypatch):
    given = []

    def recording(tasks, **arguments):
        given.append((arguments["texts"], arguments["embeddings"]))
        return label(tasks, **arguments)

    monkeypatch.setattr("benchmarks.bill.jobs.label", recording)
    run(folder, "alone", parts=["no-text", "n-grams", "embeddings"])
    (texts, truth), (blind, offline, embedded) = simulated_texts(TASKS, 2), given[::2]
    assert (blind, offline, embedded[0]) == ((False, None), (texts, None), texts)
    assert np.array_equal(embedded[1].argmax(1), truth)
    assert set(kept(folder, "alone")) == {"no-text", "n-grams", "embeddings"}
