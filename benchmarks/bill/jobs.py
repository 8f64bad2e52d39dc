"""A folder of recorded jobs, in the form that docs/data.md describes."""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from labelsure import Worker, label, tables
from labelsure.codes import SKIPPED
from labelsure.policies import Policy


def job_names(folder: Path) -> list[str]:
    return list(_settings(folder))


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
        recorded = tables.read_answers(own / "answers.csv.gz"), tables.read_truth(own / "truth.csv.gz")
        answers, truth = tables.with_truth(*recorded)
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

    def run_labelsure(self, seed: int) -> tuple[float, float]:
        """The cost as a share of the expert's, and the share of wrong labels, both counted here."""
        cost, delivered = self.labelled(seed)
        return cost, float(np.mean(delivered != self.truth))

    def labelled(self, seed: int, policy: str | Policy = "adaptive") -> tuple[float, np.ndarray]:
        """The cost as a share of the expert's, and the labels."""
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
            policy=policy,
        )
        if not result.assured:
            raise RuntimeError(result.reason)
        return bill / self.expert_alone, np.array(list(result.labels.values()))


def _settings(folder: Path) -> dict[str, dict[str, str]]:
    with (folder / "cases.csv").open(newline="", encoding="utf-8") as file:
        return {row["case"]: row for row in csv.DictReader(file)}
