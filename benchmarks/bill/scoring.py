"""A peer pipeline's first two steps: which answers it buys, and how it turns them into labels with scores."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.bill.jobs import Job


class Guesses(NamedTuple):
    """Per task. One without answers has the label -1 and the lowest score."""

    labels: np.ndarray
    scores: np.ndarray


def buy(job: Job, choice: str, overlap: int, rng: np.random.Generator) -> np.ndarray:
    """The rows of `overlap` answers a task: "random" ones, or from the truly "best" or best "value" workers."""
    answers = job.answers
    if choice == "random":
        merit = rng.random(len(answers))
    else:
        hits = np.bincount(answers.worker, answers.label == job.truth[answers.task], len(job.prices))
        skill = hits / np.bincount(answers.worker, minlength=len(job.prices)).clip(1) - 1 / len(answers.labels)
        merit = (skill if choice == "best" else skill / job.prices.clip(1e-12))[answers.worker]
    rows = np.lexsort((-merit, answers.task))
    tasks = answers.task[rows]
    return rows[np.arange(len(rows)) - np.searchsorted(tasks, tasks) < overlap]


def guess(
    job: Job, rows: np.ndarray, scorer: str, rng: np.random.Generator, chances: np.ndarray | None = None
) -> Guesses:
    """`chances` are a classifier's, by task and class, for cleanlab's scorers."""
    answers = job.answers
    rows = rows[answers.label[rows] >= 0]
    # The peers want tasks, workers and classes numbered without gaps.
    tasks, task = np.unique(answers.task[rows], return_inverse=True)
    classes, given = np.unique(answers.label[rows], return_inverse=True)
    worker = np.unique(answers.worker[rows], return_inverse=True)[1]
    frame = pd.DataFrame({"task": task, "worker": worker, "label": given, "confidence": answers.confidence[rows]})
    classifier = {} if chances is None else {"chances": chances[np.ix_(tasks, classes)]}
    with warnings.catch_warnings(action="ignore"):
        best, sure = SCORERS[scorer](frame, rng, **classifier)
    labels, scores = np.full(len(job.truth), -1), np.full(len(job.truth), -1.0)
    labels[tasks], scores[tasks] = classes[best], sure
    return Guesses(labels, scores)


def _vote(frame, rng):
    shuffled = frame.sample(frac=1, random_state=rng)  # which breaks ties
    shares = shuffled.groupby(["task", "label"])["label"].transform("size") / shuffled.groupby("task")[
        "label"
    ].transform("size")
    return _own_confidence(shuffled.assign(confidence=shares), rng)


def _dawid_skene(frame, rng):
    from crowdkit.aggregation import DawidSkene

    chances = DawidSkene().fit_predict_proba(frame).sort_index()
    return chances.idxmax(axis=1).to_numpy(int), chances.max(axis=1).to_numpy()


def _crowdlab(frame, rng, chances=None):
    from cleanlab.multiannotator import get_label_quality_multiannotator

    wide = frame.pivot(index="task", columns="worker", values="label").to_numpy(float)
    if chances is None:
        chances = frame.groupby("task")["label"].value_counts(normalize=True).unstack(fill_value=0).to_numpy()
    found = get_label_quality_multiannotator(
        wide, chances, return_detailed_quality=False, return_annotator_stats=False, verbose=False
    )["label_quality"]
    return found["consensus_label"].to_numpy(int), found["consensus_quality_score"].to_numpy()


def _label_quality(frame, rng, chances):
    """What cleanlab advises in place of CROWDLAB when each task has one answer."""
    from cleanlab.rank import get_label_quality_scores

    labels = frame.sort_values("task")["label"].to_numpy()
    return labels, get_label_quality_scores(labels, chances)


def _own_confidence(frame, rng):
    surest = frame.fillna(0).sort_values(["task", "confidence"]).drop_duplicates("task", keep="last")
    return surest["label"].to_numpy(), surest["confidence"].to_numpy()


SCORERS = {
    "vote": _vote,
    "dawid-skene": _dawid_skene,
    "crowdlab": _crowdlab,
    "label quality": _label_quality,
    "confidence": _own_confidence,
}
