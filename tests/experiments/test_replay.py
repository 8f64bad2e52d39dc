import gzip
import json
import random

import numpy as np
import pytest
from scipy.stats import binomtest

from labelsure.experiments.replay import Recording
from labelsure.tables import read_answers
from tests.experiments.recordings import ACCURACIES, PRICES, run_command, write, write_job


def replayed(capsys, *arguments):
    status, output, errors = run_command(capsys, *arguments, "--json")
    assert status == 0, errors
    return json.loads(output)


def test_json_has_each_policy_at_each_target(tmp_path, capsys):
    more = "--max-error", "5%", "--policy", "adaptive", "--policy", "majority", "--runs", "2"
    document = replayed(capsys, *write_job(tmp_path), *more)
    assert (document["tasks"], document["expert_alone"], document["all_answers"]) == (1000, 1000, 35)
    pairs = [(policy["name"], policy["max_error"]) for policy in document["policies"]]
    assert pairs == [("adaptive", 0.05), ("adaptive", 0.1), ("majority", 0.05), ("majority", 0.1)]
    for policy in document["policies"]:
        assert [run["assured"] for run in policy["runs"]] == [policy["name"] == "adaptive"] * 2
        pay = sum(worker["answers"] * PRICES[worker["name"]] for worker in policy["workers"])
        assert np.mean([run["cost"] - run["expert_answers"] for run in policy["runs"]]) == pytest.approx(pay)
    workers = {worker["name"]: worker for worker in document["policies"][-1]["workers"]}
    assert {name: worker["true"] for name, worker in workers.items()} == pytest.approx(ACCURACIES, abs=0.04)
    assert 0 < workers["half"]["answers"] <= 500


def test_the_promise_is_kept_and_money_is_saved(tmp_path, capsys):
    runs = replayed(capsys, *write_job(tmp_path), "--runs", "40", "--processes", "1")["policies"][0]["runs"]
    assert binomtest(sum(run["wrong"] > 100 for run in runs), 40, 0.05, alternative="greater").pvalue > 0.001
    assert np.mean([run["cost"] for run in runs]) < 500
    assert len({run["cost"] for run in runs}) > 1


def test_row_order_and_gzip_change_nothing(tmp_path, capsys):
    command = [*write_job(tmp_path), "--runs", "1"]
    before = replayed(capsys, *command)
    header, *rows = command[1].read_text().splitlines()
    random.Random(0).shuffle(rows)
    command[1] = tmp_path / "answers.csv.gz"
    command[1].write_bytes(gzip.compress("\n".join([header, *rows]).encode()))
    assert replayed(capsys, *command) == before


def test_a_recording_hands_out_labels_with_their_confidences(tmp_path):
    rows = [("t2", "b", "y", 0.5), ("t1", "a", "x", 0.25), ("t2", "a", "x", 0.75)]
    write(tmp_path / "a.csv", ["task", "worker", "label", "confidence"], rows)
    recording = Recording(read_answers(tmp_path / "a.csv"))
    np.testing.assert_equal(recording(np.array([1, 0]), np.array([1, 0])), ([1, 0], [0.5, 0.25]))
    assert recording.tasks_of(0) is None
    assert list(recording.tasks_of(1)) == [1]


def test_tables_show_savings_and_keep_names_as_text(tmp_path, capsys):
    command = write_job(tmp_path, names={"ana": "[red]ana[/]", "bo": "bo\x1b[2J"})
    command += "--policy", "majority", "--runs", "1"
    cost = replayed(capsys, *command)["policies"][0]["runs"][0]["cost"]
    status, output, _ = run_command(capsys, *command)
    assert status == 0
    for text in "[red]ana[/]", "1,000.00", "1 of 1", "Routing", f"{1 - cost / 1000:.1%}", f"{1 - cost / 35:.1%}":
        assert text in output
    assert "\x1b" not in output


def test_prices_that_are_not_given_are_called_assumed(tmp_path, capsys):
    command = write_job(tmp_path, tasks=10)
    del command[4:6]
    document = replayed(capsys, *command)
    assert document["all_answers"] == 35
    assert "assumed" in document["notes"][-1]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--policy", "best"], "Choose one of: adaptive"),
        (["--max-error", "5"], "max_error must be a share"),
        (["--expert-price", "dear"], "The expert's price must be a number"),
        (["--report", "nowhere/report.html"], "a folder that exists"),
        (["--report", "truth.csv"], "an .html file"),
        (["--runs", "0"], "--runs"),
    ],
)
def test_bad_options_are_explained(tmp_path, capsys, more, message):
    status, output, errors = run_command(capsys, *write_job(tmp_path, tasks=10), *more)
    assert (status, output) == (2, "")
    assert message in errors


def test_a_worker_without_a_price_is_named(tmp_path, capsys):
    command = write_job(tmp_path, tasks=10)
    write(tmp_path / "prices.csv", ["worker", "price"], [("ana", 1), ("bo", 1), ("half", 1)])
    status, _, errors = run_command(capsys, *command)
    assert status == 2
    assert "no price for 'cy'" in errors
