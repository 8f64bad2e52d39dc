"""What a past job would have cost, from its recorded answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import SKIPPED
from labelsure.errors import InputError
from labelsure.experiments.compare import Trial, compare
from labelsure.experiments.content import RecordedTasks
from labelsure.experiments.environment import Environment, Offer, run_policy
from labelsure.experiments.records import Run, Study
from labelsure.job import money
from labelsure.job.labels import MAX_LABELS
from labelsure.job.target import Target
from labelsure.policies import make_policy
from labelsure.tables import Answers, Truth, listed, with_truth


class Recording:
    """Hands out the recorded answers that are asked for, and no others."""

    def __init__(self, answers: Answers) -> None:
        self._tasks = len(answers.tasks)
        keys = answers.worker.astype(np.int64) * self._tasks + answers.task
        order = np.argsort(keys)
        self._keys, self._labels, self._confidences = keys[order], answers.label[order], answers.confidence[order]

    def __call__(self, tasks: Ints, workers: Ints) -> tuple[Ints, Floats]:
        rows = np.searchsorted(self._keys, workers.astype(np.int64) * self._tasks + tasks)
        return self._labels[rows], self._confidences[rows]

    def tasks_of(self, worker: int) -> Ints | None:
        """None stands for all."""
        first = worker * self._tasks
        start, stop = np.searchsorted(self._keys, [first, first + self._tasks])
        return None if stop - start == self._tasks else (self._keys[start:stop] - first).astype(np.int32)


def replay(
    answers: Answers | None,
    truth: Truth,
    prices: Mapping[str, Decimal] | None,
    *,
    expert_price: float | str,
    targets: Sequence[Target],
    texts: RecordedTasks | None = None,
    policies: Sequence[str] = ("adaptive",),
    runs: int = 1,
    seed: int | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    title: str = "Replay",
) -> Study:
    """Run the job again, with the truth as the expert. A worker can take only the tasks that they answered."""
    answers, right = with_truth(answers, truth) if answers else (_no_answers(truth), truth.label)
    tasks, workers, labels = answers.shape
    if not 2 <= labels <= MAX_LABELS:
        raise InputError(
            f"A job needs from 2 to {MAX_LABELS:,} classes, and these files hold {labels:,}. "
            "Check that --label-column and --truth-column name the labels."
        )
    recording, units = Recording(answers), _prices(answers.workers, prices)
    offers = [Offer(price, recording.tasks_of(worker)) for worker, price in enumerate(units)]
    expert = money.price_to_units(expert_price, "The expert's price")
    content, notes = texts.content(truth, answers.labels) if texts else (None, [])
    environment = Environment(right, labels, expert, offers, _accuracies(answers, right), recording, content)
    work = partial(_run, environment)
    series = compare(work, policies, targets, runs=runs, seed=seed, processes=processes, scheduler=scheduler)

    all_answers = float(np.bincount(answers.worker, minlength=workers) @ np.array(units, float)) / money.UNIT
    unpriced = ["With no prices given, every answer is assumed to cost 1."] if prices is None and workers else []
    study = Study(title, tasks, labels, answers.workers, money.to_float(expert), series)
    return replace(study, all_answers=all_answers if workers else None, notes=[*answers.notes, *notes, *unpriced])


def _no_answers(truth: Truth) -> Answers:
    none = np.empty(0, np.int32)
    return Answers(none, none, none, np.empty(0, np.float32), truth.tasks, [], truth.labels, truth.notes)


def _run(environment: Environment, trial: Trial) -> Run:
    return run_policy(environment, make_policy(trial.policy), trial.target, trial.seed)[0]


def _prices(workers: Sequence[str], prices: Mapping[str, Decimal] | None) -> list[int]:
    if prices is None:
        return [money.UNIT] * len(workers)
    if missing := [worker for worker in workers if worker not in prices]:
        raise InputError(f"There is no price for {listed(missing)}. Add a row for each to the prices; 0 is allowed.")
    return [money.price_to_units(prices[worker], f"The price of {worker!r}") for worker in workers]


def _accuracies(answers: Answers, right: Ints) -> Floats:
    count = len(answers.workers)
    hits = np.bincount(answers.worker, answers.label == right[answers.task], count)
    with np.errstate(invalid="ignore"):
        return np.asarray(hits / np.bincount(answers.worker, answers.label != SKIPPED, count))
