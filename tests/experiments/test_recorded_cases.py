"""The bill on real recordings, in the folder that LABELSURE_CASES names. They are not part of the project."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean, geometric_mean

import pytest
from scipy.stats import binomtest

FOLDER = Path(os.environ.get("LABELSURE_CASES", "")).resolve()
RUNS = 4

pytestmark = pytest.mark.skipif(not (FOLDER / "peers.csv").is_file(), reason="LABELSURE_CASES is not set")


def table(name):
    with (FOLDER / name).open(newline="") as file:
        return {row["case"]: row for row in csv.DictReader(file)}


def replay(case):
    """Each run's cost as a share of the expert's, and whether it broke the promise."""
    files = FOLDER / case["case"]
    arguments = [files / "answers.csv.gz", "--truth", files / "truth.csv.gz", "--prices", files / "prices.csv"]
    arguments += ["--expert-price", case["expert_price"], "--max-error", case["max_error"]]
    command = [sys.executable, "-m", "labelsure", "replay", *arguments, "--runs", str(RUNS), "--seed", "0", "--json"]
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    alone, allowed = (float(case[key]) * report["tasks"] for key in ("expert_price", "max_error"))
    runs = report["policies"][0]["runs"]
    assert all(run["assured"] for run in runs)
    return [run["cost"] / alone for run in runs], [run["wrong"] > allowed for run in runs]


def test_the_bill_is_well_under_the_peers_and_promises_are_kept():
    peers, ratios, broken = table("peers.csv"), [], []
    for name, case in table("cases.csv").items():
        costs, over = replay(case)
        ratios.append(fmean(costs) / float(peers[name]["stock"]))
        broken += over
    assert geometric_mean(ratios) < 0.7
    assert binomtest(sum(broken), len(broken), 0.05, alternative="greater").pvalue > 0.001
