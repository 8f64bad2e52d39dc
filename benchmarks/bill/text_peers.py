"""The peers on a job with text: each is the cheapest, with hindsight, of a family of pipelines."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks.bill import peers
from benchmarks.bill.certifying import CERTIFIERS, certify
from benchmarks.bill.classifier import SHARES, margins, out_of_sample, rounds, tfidf
from benchmarks.bill.jobs import Job
from benchmarks.bill.scoring import Guesses, buy, guess

_TRAININGS = 5  # the runs share these, since the certifier's luck moves a bill more than the classifier's does
_PROXY_LABELS = 1000


class Bill(NamedTuple):
    cost: float  # the mean over the runs, as a share of the expert's
    pipeline: str


class _Uncertified(NamedTuple):
    """What a pipeline has before its last step."""

    paid: float
    right: np.ndarray  # for each task that the expert has not labelled
    scores: np.ndarray


def cheapest(job: Job, texts: Sequence[str], vectors: np.ndarray | None, runs: int) -> dict[str, Bill]:
    """`proxy` and `stock` need vectors."""
    blind = Bill(1.0, "the expert alone")
    if len(job.answers):
        cost, pipeline = peers.cheapest(job, runs, ["stock"])["stock"]
        blind = min(blind, Bill(cost, f"no text, {pipeline}"))
    bills = {"blind": blind, "offline": _improved(blind, job, "TF-IDF", tfidf(texts), runs)}
    if vectors is not None:
        tries = next(_trained(job, vectors, [_PROXY_LABELS], False, runs))
        bills["proxy"] = _certified(job, f"embeddings, {_PROXY_LABELS:,} random labels", tries, runs, ["bargain"])
        bills["stock"] = _improved(min(bills.values()), job, "embeddings", vectors, runs)
    return bills


def _improved(best: Bill, job: Job, name: str, features, runs: int) -> Bill:
    """The cheapest of `best` and the pipelines on these features."""
    totals = [max(1, round(share * len(job.truth))) for share in SHARES]
    for sampling in "active", "random":
        trained = _trained(job, features, totals, sampling == "active", runs)
        for share in SHARES:
            if share < best.cost:  # or else the labels to train on cost too much already
                best = min(best, _certified(job, f"{name}, {share:.0%} {sampling} labels", next(trained), runs))
    most = np.bincount(job.answers.task).max(initial=0)
    for overlap in sorted({min(1, most), min(3, most)} - {0}):
        tries = [_with_workers(job, features, overlap, rng) for rng in _generators(runs)]
        for scorer in tries[0]:
            title = f"{name}, random {overlap}, {scorer}"
            best = min(best, _certified(job, title, [one[scorer] for one in tries], runs))
    return best


def _trained(job: Job, features, totals: Sequence[int], active: bool, runs: int) -> Iterator[list[_Uncertified]]:
    """For each total of the expert's labels, what each training has."""
    for fits in zip(*(rounds(features, job.truth, totals, active, rng) for rng in _generators(runs)), strict=True):
        yield [
            _Uncertified(
                known.sum() * job.expert_price, (chances.argmax(1) == job.truth)[~known], margins(chances)[~known]
            )
            for known, chances in fits
        ]


def _with_workers(job: Job, features, overlap: int, rng: np.random.Generator) -> dict[str, _Uncertified]:
    """The classifier learns from the workers' vote. cleanlab then weighs it with their answers, or it is used alone."""
    rows = buy(job, "random", overlap, rng)
    chances = out_of_sample(features, guess(job, rows, "vote", rng).labels, len(job.answers.labels), rng)
    scorer = "crowdlab" if overlap > 1 else "label quality"
    guesses = {
        scorer: guess(job, rows, scorer, rng, chances),
        "classifier": Guesses(chances.argmax(1), margins(chances)),
    }
    paid = job.prices[job.answers.worker[rows]].sum()
    return {name: _Uncertified(paid, labels == job.truth, scores) for name, (labels, scores) in guesses.items()}


def _certified(
    job: Job, title: str, tries: Sequence[_Uncertified], runs: int, certifiers: Iterable[str] = CERTIFIERS
) -> Bill:
    # The expert's labels are right, so the other tasks may have all the wrong labels that the job allows.
    allowed = job.max_error * len(job.truth)

    def cost(certifier, run):
        paid, right, scores = tries[run % len(tries)]
        if allowed < len(right):
            paid += job.expert_price * certify(
                certifier, right, scores, allowed / len(right), np.random.default_rng(run)
            )
        return paid / job.expert_alone

    return min(Bill(fmean(cost(name, run) for run in range(runs)), f"{title}, {name}") for name in certifiers)


def _generators(runs: int) -> list[np.random.Generator]:
    return np.random.default_rng(0).spawn(min(runs, _TRAININGS))
