"""What a job's answers say about each worker's accuracy, and about the errors that were delivered.

The router's model shrinks each worker toward the rest, which helps in choosing and would mislead in a report. So an
accuracy here is a count of the worker's own agreement with the expert. The model only fills in the labels that the
expert did not give, scaled to fit the audit, and allows for a worker having been given easy or hard tasks.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import EXPERT
from labelsure.models.answer_index import TaskAnswers
from labelsure.models.dawid_skene import dawid_skene
from labelsure.models.difficulty import DifficultyModel
from labelsure.models.votes import Votes

_PRIOR_STRIKES = 5.0  # the weight of the belief that the model's risks need no scaling
_PRIOR_SLOPE = 0.1  # the weight of the belief that tasks are as much harder as the model says
_SHIFT_ERROR = 0.5  # the relative error of the allowance for easy or hard tasks
_EARLIER = 8  # of a task's answers, by which its difficulty is judged
_AT_ONCE = 20_000  # answers; bounds the memory
_Z = 1.96


class Accuracies(NamedTuple):
    """Per worker: the chance of agreeing with the expert on a random task, and its 95% interval. NaN if unknown."""

    estimate: Floats
    low: Floats
    high: Floats


class Estimates:
    def __init__(
        self, columns: tuple[Ints, Ints, Ints, Floats], shape: tuple[int, int, int], frozen: Ints, audited: Flags
    ) -> None:
        """`columns` are the answers' tasks, workers, labels and confidences, oldest first. The rest are per task."""
        task, worker, label, _ = self._columns = columns
        self._shape, self._frozen = shape, frozen
        expert_labels = np.full(shape[0], -1, np.int32)
        expert_labels[task[worker == EXPERT]] = label[worker == EXPERT]
        self._model = DifficultyModel(*shape)
        if (expert_labels >= 0).any():
            self._model.fit(*columns, np.random.default_rng(0).permutation(shape[0]))
        self._strikes = _PRIOR_STRIKES + np.count_nonzero(audited & (expert_labels != frozen))
        self._scale = self._strikes / (_PRIOR_STRIKES + self._risks(np.flatnonzero(audited), before_expert=True).sum())

    def risks(self, tasks: Ints) -> Floats:
        """The chance of being wrong, for each of these released tasks, which the expert has not seen."""
        parts = [self._risks(tasks[start : start + _AT_ONCE]) for start in range(0, len(tasks), _AT_ONCE)]
        return np.asarray(np.minimum(1, self._scale * np.concatenate([np.empty(0), *parts])))

    def accuracies(self) -> Accuracies:
        """If the expert has labelled nothing, they are agreement with the consensus, and have no interval."""
        workers = self._shape[1]
        if not len(self._model.index):
            unknown = np.full(workers, np.nan)
            return Accuracies(dawid_skene(Votes.of(*self._columns[:3], self._shape)).accuracies, unknown, unknown)
        count, agreed, imputed, ease, squares, products = sum(map(self._sums, self._parts()), np.zeros((6, workers)))
        count = np.where(count > 0, count, np.nan)
        # Within each worker's answers: how far agreement really follows the ease that the model predicted.
        # A slope above 1 would only show that the model was fitted to these answers.
        covariance, variance = np.nansum(products - ease * agreed / count), np.nansum(squares - ease**2 / count)
        shift = np.clip((covariance + _PRIOR_SLOPE) / (variance + _PRIOR_SLOPE), 0, 1) * ease / count
        estimate = (agreed / count - shift).clip(0, 1)

        # Wilson's interval, for as many answers as would leave the same variance.
        extra_variance = (_SHIFT_ERROR * shift) ** 2 + (imputed / count) ** 2 / self._strikes
        spread = (middle := (estimate * count + 2) / (count + 4)) * (1 - middle)
        width = _Z**2 * (1 / count + extra_variance / spread)
        centre, half = estimate + width / 2, np.sqrt(width * estimate * (1 - estimate) + width**2 / 4)
        return Accuracies(estimate, (centre - half) / (1 + width), (centre + half) / (1 + width))

    def _risks(self, tasks: Ints, *, before_expert: bool = False) -> Floats:
        if not len(self._model.index):
            return np.zeros(len(tasks))
        labels, risks, _ = self._model.predict(tasks, before_expert=before_expert)
        return np.where(labels == self._frozen[tasks], risks, np.maximum(risks, 1 - risks))

    def _parts(self) -> Iterator[Ints]:
        votes = self._model.index.votes
        tasks = np.flatnonzero(votes)
        yield from np.split(tasks, np.flatnonzero(np.diff(votes[tasks].cumsum() // _AT_ONCE)) + 1)

    def _sums(self, tasks: Ints) -> Floats:
        """Per worker: answers, agreement, the expected errors in what the model filled in, and sums of ease.

        A task's ease is how much its earlier answers raise the worker's chance of agreeing with the expert.
        """
        model, answers = self._model, self._model.index.answers(tasks)
        own = np.flatnonzero((answers.worker != EXPERT) & (answers.slot >= 0))
        owners, workers, slots = answers.owners[own], answers.worker[own], answers.slot[own]

        chances = model.expert_chances(model.posterior(answers))
        best = slots == chances.argmax(1)[owners]
        error = np.minimum(1, self._scale * np.where(best, 1 - chances[owners, slots], chances[owners, slots]))
        expert_labels, checked = np.full(len(tasks), -1), answers.worker == EXPERT
        expert_labels[answers.owners[checked]] = answers.slot[checked]
        error[expert_labels[owners] >= 0] = 0
        agreed = np.where(expert_labels[owners] >= 0, slots == expert_labels[owners], np.where(best, 1 - error, error))

        before = model.posterior(_earlier(answers, own))
        ease = np.einsum("ida,ida->i", before - model.parameters.prior, model.expert_agreement[workers])
        sums = None, agreed, error, ease, ease**2, ease * agreed
        return np.array([np.bincount(workers, weights, self._shape[1]) for weights in sums], float)


def _earlier(answers: TaskAnswers, rows: Ints) -> TaskAnswers:
    """For each of these rows, the answers that its task had before it."""
    lengths = np.minimum(answers.starts[answers.owners[rows] + 1] - rows - 1, _EARLIER)
    starts = np.append(0, lengths.cumsum())
    picked = np.repeat(rows + 1 - starts[:-1], lengths) + np.arange(starts[-1])
    return TaskAnswers(starts, answers.worker[picked], answers.slot[picked], answers.level[picked])
