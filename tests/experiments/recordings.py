"""A generated past job, as files, and the command run on it."""

import csv
import sys

import numpy as np

from labelsure.cli import main

ACCURACIES = {"ana": 0.95, "bo": 0.9, "cy": 0.8, "half": 0.9}
PRICES = {"ana": 0.02, "bo": 0.01, "cy": 0.005, "half": 0}


def write_job(folder, tasks=1000, names=None):
    """Return the arguments that replay it. The worker "half" answered only the even tasks."""
    rng, names = np.random.default_rng(0), names or {}
    truth = rng.integers(2, size=tasks)
    answers = [
        (task, names.get(worker, worker), ["no", "yes"][truth[task] ^ (rng.random() > accuracy)])
        for worker, accuracy in ACCURACIES.items()
        for task in range(0, tasks, 2 if worker == "half" else 1)
    ]
    write(folder / "answers.csv", ["task", "worker", "label"], answers)
    write(folder / "truth.csv", ["task", "label"], [(task, ["no", "yes"][code]) for task, code in enumerate(truth)])
    write(folder / "prices.csv", ["worker", "price"], [(names.get(w, w), price) for w, price in PRICES.items()])
    files = [folder / "answers.csv", "--truth", folder / "truth.csv", "--prices", folder / "prices.csv"]
    return ["replay", *files, "--expert-price", "1", "--max-error", "0.1", "--seed", "1"]


def write(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def run_command(capsys, *arguments):
    """The exit status, standard output and standard error."""
    before, sys.argv = sys.argv, ["labelsure", *map(str, arguments)]
    try:
        main()
    except SystemExit as end:
        return end.code, *capsys.readouterr()
    finally:
        sys.argv = before
