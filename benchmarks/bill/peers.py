"""The peers: each is the cheapest, with hindsight, of a family of pipelines."""

import math
from collections.abc import Iterable
from functools import cache
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks.bill.certifying import CERTIFIERS, certify
from benchmarks.bill.jobs import Job
from benchmarks.bill.scoring import buy, guess

_CROWDLAB_CELLS = 5_000_000  # it needs a full table of tasks by workers
_TASKS_DRAWN = 50_000  # over this many tasks in all, further draws of the workers hardly move a mean


class Pipeline(NamedTuple):
    choice: str
    overlap: int
    scorer: str
    certifier: str

    def __str__(self) -> str:
        return f"{self.choice} {self.overlap}, {self.scorer}, {self.certifier}"


def families(job: Job) -> dict[str, list[Pipeline]]:
    tasks, workers, _ = job.answers.shape
    most = int(np.bincount(job.answers.task).max())
    scorers = ["vote", "dawid-skene"] if workers > 1 else ["vote"]
    if np.isfinite(job.answers.confidence).any():
        scorers.append("confidence")
    usual = "confidence" if workers == 1 and "confidence" in scorers else "dawid-skene"
    if tasks * workers <= _CROWDLAB_CELLS:
        scorers.append("crowdlab")

    def pipelines(*choices):
        overlaps = sorted({min(overlap, most) for overlap in (1, 2, 3, 5)})
        every = map(Pipeline._make, product(choices, overlaps, scorers, CERTIFIERS))
        # CROWDLAB needs answers that overlap, and one who buys every answer has no choice to make.
        return [
            p for p in every if (p.overlap > 1 or p.scorer != "crowdlab") and (p.overlap < most or p.choice == "random")
        ]

    return {
        "bargain": [Pipeline("random", overlap, usual, "bargain") for overlap in sorted({min(3, most), min(5, most)})],
        "stock": pipelines("random"),
        "tuned": pipelines("random", "best", *(["value"] if np.ptp(job.prices) else [])),
    }


def cheapest(job: Job, runs: int, names: Iterable[str]) -> dict[str, tuple[float, Pipeline]]:
    """Each named family's lowest mean cost, as a share of the expert's, and the pipeline that has it."""
    cost_of, pipelines = pricer(job), families(job)

    @cache
    def mean(pipeline):
        return fmean(cost_of(pipeline, run) for run in range(runs))

    return {name: min((mean(pipeline), pipeline) for pipeline in pipelines[name]) for name in names}


def pricer(job: Job):
    """A function from a pipeline and a run's number to its cost. Pipelines that start alike share that work."""
    most, draws = np.bincount(job.answers.task).max(), math.ceil(_TASKS_DRAWN / len(job.truth))

    @cache
    def scored(choice, overlap, scorer, draw):
        rng = np.random.default_rng([draw, overlap])
        rows = buy(job, choice, overlap, rng)
        labels, scores = guess(job, rows, scorer, rng)
        return job.prices[job.answers.worker[rows]].sum(), labels == job.truth, scores

    def cost_of(pipeline: Pipeline, run: int) -> float:
        choice, overlap, scorer, certifier = pipeline
        draw = run % draws if choice == "random" and overlap < most else 0
        paid, right, scores = scored(choice, overlap, scorer, draw)
        asked = certify(certifier, right, scores, job.max_error, np.random.default_rng(run))
        return float(paid + asked * job.expert_price) / job.expert_alone

    return cost_of
