"""Dawid-Skene and `labelsure aggregate`, beside crowd-kit.

Accuracy is measured on the recorded jobs in the folder that the variable LABELSURE_CASES names.
"""

import os
import sys
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import LABELSURE, Case

WORKERS, CLASSES, OVERLAP, ITERATIONS = 1000, 5, 5, 20

PANDAS_AND_CROWD_KIT = """
import pandas
from crowdkit.aggregation import DawidSkene
DawidSkene(n_iter=20).fit_predict(pandas.read_csv("answers.csv", dtype=str)).to_csv("theirs.csv")
"""


def cases(quick):
    size = 20_000 if quick else 1_000_000
    for ids in "integer", "text":
        ours, peer = (partial(_generated, fit, size, ids == "text") for fit in (_fit, _fit_crowd_kit))
        yield Case(f"dawid-skene/{ids}-ids", ours, peer, "crowd-kit", time=1 / 20)
    if (folder := os.environ.get("LABELSURE_CASES")) and not quick:
        folder = Path(folder).resolve()
        ours, peer = (partial(_real, fit, folder) for fit in (_fit, _fit_crowd_kit))
        settings = {"aim": "as accurate or better", "environment": {"LABELSURE_CASES": str(folder)}}
        yield Case("dawid-skene/real-cases", ours, peer, "crowd-kit", **settings)
    yield Case(
        "aggregate/files",
        [*LABELSURE, "aggregate", "answers.csv", "-o", "ours.csv"],
        [sys.executable, "-c", PANDAS_AND_CROWD_KIT],
        "pandas and crowd-kit",
        time=1 / 5,
        memory=1 / 2,
        prepare=partial(_save, 2 * size),
    )


def simulated_answers(size, text_ids):
    """A pandas frame of answers in random order, and each task's true label."""
    import pandas as pd

    rng = np.random.default_rng(0)
    truth, task = rng.integers(CLASSES, size=size // OVERLAP), np.arange(size) // OVERLAP
    steps = rng.integers(1, WORKERS // OVERLAP, (len(truth), OVERLAP)).cumsum(axis=1)  # so a task's workers differ
    worker = ((steps + rng.integers(WORKERS, size=(len(truth), 1))) % WORKERS).ravel()
    right = rng.random(size) < rng.uniform(0.4, 0.9, WORKERS)[worker]
    label = np.where(right, truth[task], (truth[task] + rng.integers(1, CLASSES, size)) % CLASSES)
    answers = pd.DataFrame({"task": task, "worker": worker, "label": label}).sample(frac=1, random_state=0)
    truth = pd.DataFrame({"task": np.arange(len(truth)), "label": truth})
    if text_ids:
        answers, truth = (
            frame.apply(lambda column: f"{column.name}-" + column.astype(str)) for frame in (answers, truth)
        )
    return answers.reset_index(drop=True), truth


def _fit(answers, iterations=None):
    """From a pandas frame to a table of labels. A given number of iterations is run in full."""
    from labelsure import models
    from labelsure.api import aggregation

    if iterations:
        aggregation.METHODS["dawid-skene"] = partial(models.dawid_skene, iterations=iterations, tolerance=0)
    return aggregation.aggregate(answers).frame


def _fit_crowd_kit(answers, iterations=None):
    from crowdkit.aggregation import DawidSkene

    model = DawidSkene(n_iter=iterations, tol=-np.inf) if iterations else DawidSkene()
    return model.fit_predict(answers).rename("label").reset_index()


def _accuracy(found, truth):
    labels = dict(zip(found["task"].to_list(), found["label"].to_list(), strict=True))
    return float((truth["task"].map(labels) == truth["label"]).mean())


def _generated(fit, size, text_ids):
    answers, _ = simulated_answers(size, text_ids)
    fit(answers.head(5000), ITERATIONS)
    return lambda: fit(answers, ITERATIONS)


def _real(fit, root):
    import pandas as pd

    def read(path):
        return pd.read_csv(path, dtype=str, keep_default_na=False)

    folders = sorted(path.parent for path in root.glob("*/answers.csv.gz"))
    jobs = {folder.name: (read(folder / "answers.csv.gz"), read(folder / "truth.csv.gz")) for folder in folders}
    fit(simulated_answers(5000, True)[0])

    def work():
        accuracies = {name: _accuracy(fit(answers), truth) for name, (answers, truth) in jobs.items()}
        return {"mean accuracy": float(np.mean(list(accuracies.values())))} | accuracies

    return work


def _save(size):
    import labelsure

    answers, _ = simulated_answers(size, True)
    answers.to_csv("answers.csv", index=False)
    labelsure.aggregate(answers.head(5000))  # compiles, if this is the first run
