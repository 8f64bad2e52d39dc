"""A folder of recorded jobs, in the form that docs/data.md describes."""

import csv
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from labelsure import Worker, label, tables
from labelsure.codes import SKIPPED


def job_names(folder: Path) -> list[str]:
    return list(_settings(folder))


class Runs(NamedTuple):
    """labelsure's runs of one job. Costs are shares of the expert's."""

    cost: float
    worst: float
    broken: int  # promises
    count: int


@dataclass(frozen=True)
class Job:
    answers: tables.Answers
    truth: np.ndarray
    prices: np.ndarray  # by worker
    expert_price: float
    max_error: float

    @classmethod
    def read(cls, folder: Path, name: str) -> "Job":
        settings, own = _settings(folder)[name], folder / name
        answers = tables.read_answers(own / "answers.csv.gz", allow_empty=True)
        expert = tables.read_truth(own / "truth.csv.gz")
        if len(answers):
            answers, truth = tables.with_truth(answers, expert)
        else:
            answers, truth = replace(answers, tasks=expert.tasks, labels=expert.labels), expert.label
        worker_to_price = tables.read_prices(own / "prices.csv")
        prices = np.array([float(worker_to_price[worker]) for worker in answers.workers])
        return cls(answers, truth, prices, float(settings["expert_price"]), float(settings["max_error"]))

    @property
    def expert_alone(self) -> float:
        return self.expert_price * len(self.truth)

    @cached_property
    def replies(self) -> list[dict]:
        """For each worker, what they say about each task that they answered."""
        answers = self.answers
        replies = [{} for _ in answers.workers]
        columns = answers.task, answers.worker, answers.label, answers.confidence
        for task, worker, given, sure in zip(*(column.tolist() for column in columns), strict=True):
            replies[worker][task] = None if given == SKIPPED else given if sure != sure else (given, sure)
        return replies

    def run_labelsure(self, runs: int, **options) -> Runs:
        costs, delivered = zip(*(self.labelled(seed, **options) for seed in range(runs)), strict=True)
        broken = sum(np.mean(labels != self.truth) > self.max_error + 1e-12 for labels in delivered)
        return Runs(fmean(costs), max(costs), int(broken), runs)

    def labelled(self, seed: int, **options) -> tuple[float, np.ndarray]:
        """The cost as a share of the expert's, counted here, and the labels. The options are those of `label`."""
        count, bill = len(self.truth), 0.0

        def worker(name, price, replies):
            def answer(tasks):
                nonlocal bill
                bill += price * len(tasks)
                return [replies[task] for task in tasks]

            return Worker(name, price, answer, tasks=None if len(replies) == count else list(replies))

        order = np.random.default_rng(seed).permutation(len(self.prices))
        result = label(
            range(count),
            labels=range(len(self.answers.labels)),
            workers=[worker(f"w{i}", float(self.prices[code]), self.replies[code]) for i, code in enumerate(order)],
            expert=worker("expert", self.expert_price, self.truth.tolist()),
            max_error=self.max_error,
            seed=seed,
            **options,
        )
        if not result.assured:
            raise RuntimeError(result.reason)
        return bill / self.expert_alone, np.array(list(result.labels.values()))


def _settings(folder: Path) -> dict[str, dict[str, str]]:
    with (folder / "cases.csv").open(newline="", encoding="utf-8") as file:
        return {row["case"]: row for row in csv.DictReader(file)}
