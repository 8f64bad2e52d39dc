"""What a job delivered, in users' names."""

import math
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from labelsure.codes import EXPERT, SKIPPED, Purpose, Settled
from labelsure.engine import Outcome
from labelsure.engine.classes import ClassQuality, poor_classes
from labelsure.job import money
from labelsure.job.target import unlabelled_tasks
from labelsure.job.worker import Answer
from labelsure.results.continuation import Continuation, ExpertAnswer

SETTLED_NAMES = {how: None if how == Settled.NOT_YET else how.name.lower() for how in Settled}


class WorkerUse(NamedTuple):
    answers: int  # bought in this run, skips included
    cost: float
    accuracy: float | None  # estimated agreement with the expert on a random task; None if unknown, and for the expert
    accuracy_range: tuple[float, float] | None  # its 95% interval


class Result:
    """The labels, how each was settled, what they cost, and what is promised about them.

    `workers` names each worker by code, with the expert last.
    """

    def __init__(
        self, outcome: Outcome, tasks: Sequence[Hashable], labels: Sequence[Hashable], workers: Sequence[str]
    ) -> None:
        self.outcome = outcome
        self._tasks, self._labels, self._workers = tasks, labels, workers

    @cached_property
    def labels(self) -> dict[Any, Any]:
        """Each task's label, in the order of the tasks: None if it is not settled, or was skipped by the expert."""
        names = [*self._labels, None]
        return dict(zip(self._tasks, map(names.__getitem__, self.outcome.labels.clip(-1).tolist()), strict=True))

    @cached_property
    def settled(self) -> dict[Any, str | None]:
        """How each task was settled: "expert", "audited", "released", or None if it is not."""
        return dict(zip(self._tasks, map(SETTLED_NAMES.__getitem__, self.outcome.settled.tolist()), strict=True))

    @property
    def assured(self) -> bool:
        return self.outcome.assured

    @property
    def reason(self) -> str | None:
        """Why the result is not assured."""
        return self.outcome.reason

    @property
    def remark(self) -> str | None:
        """What the policy has to say, such as that the workers cannot reach the target."""
        return self.outcome.remark

    @property
    def promise(self) -> str:
        if not self.assured:
            return f"Not assured. {self.reason}"
        job = self.outcome.job
        return " ".join(filter(None, [job.target.promise(job.tasks), unlabelled_tasks(self.unlabelled)]))

    @property
    def unlabelled(self) -> int:
        """How many tasks have no label because the expert skipped them."""
        return int((self.outcome.labels == SKIPPED).sum())

    @property
    def cost(self) -> float:
        """All that was paid in this run, to the workers and the expert."""
        return money.to_float(self.outcome.spent)

    @property
    def bill(self) -> dict[str, float]:
        """The cost by purpose: pilot, learning, routing, audit and left_to_expert."""
        return {purpose.name.lower(): money.to_float(units) for purpose, units in self.outcome.bill.items()}

    @cached_property
    def estimated_error(self) -> float | None:
        """The share of wrong labels that the answers and the audit suggest. An estimate: only `promise` is assured."""
        outcome = self.outcome
        if outcome.plan is None:
            return 0.0 if self.assured else None
        risks = outcome.estimates.risks(np.flatnonzero(outcome.settled == Settled.RELEASED))
        return float(risks.sum()) / outcome.job.tasks

    @cached_property
    def workers(self) -> dict[str, WorkerUse]:
        """What each worker, and the expert, was used for."""
        outcome, answers, count = self.outcome, self.outcome.answers, len(self._workers)
        workers = np.where(answers.worker == EXPERT, count - 1, answers.worker)
        bought = np.bincount(workers[answers.purpose != Purpose.HELD], minlength=count)
        failed = outcome.failed_calls
        paid = np.append(workers, failed.worker % count), np.append(answers.price, failed.price)
        costs = np.bincount(*paid, count) / money.UNIT
        accuracies = [*np.transpose(outcome.estimates.accuracies()).tolist(), [math.nan] * 3]
        return {
            name: WorkerUse(
                used, cost, None if math.isnan(accuracy) else accuracy, None if math.isnan(low) else (low, high)
            )
            for name, used, cost, (accuracy, low, high) in zip(
                self._workers, bought.tolist(), costs.tolist(), accuracies, strict=True
            )
        }

    @cached_property
    def classes(self) -> dict[Any, ClassQuality]:
        """Each class's audit, and its estimated recall and precision."""
        return dict(zip(self._labels, self.outcome.classes, strict=True))

    @cached_property
    def answers(self) -> list[Answer]:
        """Every answer, held ones included. Pass them as `answers=` to go on from here, under the same audit."""
        answers, labels = self.outcome.answers, [*self._labels, None]
        columns = answers.task, answers.worker, answers.label, answers.confidence.astype(float).round(7)
        rows = [
            Answer(self._tasks[task], self._workers[worker], labels[label], None if sure != sure else sure)
            for task, worker, label, sure in zip(*(column.tolist() for column in columns), strict=True)
        ]
        audit, target = self.outcome.audit, self.outcome.job.target
        continuation = audit and Continuation(audit, self._tasks, self._labels, target, self._workers[-1])
        for place in np.flatnonzero(answers.worker == EXPERT).tolist():
            rows[place] = own = ExpertAnswer(*rows[place])
            own.continuation = continuation
        return rows

    def __str__(self) -> str:
        counts = np.bincount(self.outcome.settled, minlength=len(Settled))
        cost = (
            f"Cost {money.show(self.cost)}: {counts[Settled.RELEASED]:,} tasks released, "
            f"{counts[Settled.AUDITED]:,} audited, {counts[Settled.EXPERT]:,} labelled by the expert."
        )
        poor = poor_classes(self._labels, self.outcome.classes)
        return "\n".join(filter(None, [self.promise, cost, poor, self.remark]))

    def __repr__(self) -> str:
        tasks = f"{self.outcome.job.tasks:,} tasks" + f", {self.unlabelled:,} with no label" * bool(self.unlabelled)
        return f"<Result: {tasks}, assured={self.assured}, cost={money.show(self.cost)}>"
