"""What a job's answers say about each worker's accuracy, and about the errors that were delivered.

The router's model shrinks each worker toward the rest, which helps in choosing and would mislead in a report. So an
accuracy here is a count of the worker's own agreement with the expert. The model only fills in the labels that the
expert did not give, and allows for a worker having been given easy or hard tasks. The audit then shows how far what it
filled in is off for each worker.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import EXPERT
from labelsure.models.answer_index import TaskAnswers
from labelsure.models.audit_scale import PRIOR_STRIKES, audit_scale
from labelsure.models.dawid_skene import dawid_skene
from labelsure.models.difficulty import DifficultyModel
from labelsure.models.votes import Votes

_PRIOR_AUDITS = 100.0  # the weight of the belief that what is filled in for a worker is right on average
_PRIOR_ANSWERS = 3.0  # the weight of the belief that a worker is like the rest
_PRIOR_SLOPE = 0.1  # the weight of the belief that tasks are as much harder as the model says
_SHIFT_ERROR = 0.5  # the relative error of the allowance for easy or hard tasks
_EASIER_BY_TEXT = 0.5  # on tasks that the text made safe, a worker may make this share fewer errors
_EARLIER = 8  # of a task's answers, by which its difficulty is judged
_AT_ONCE = 20_000  # answers; bounds the memory
_Z = 1.96


class Accuracies(NamedTuple):
    """Per worker: the chance of agreeing with the expert on a random task, and its 95% interval. NaN if unknown."""

    estimate: Floats
    low: Floats
    high: Floats


class _Sums(NamedTuple):
    """Per worker, over their answers."""

    answers: Floats
    agreed: Floats  # with the expert; a chance where the expert gave no label
    doubt: Floats  # the expected errors in what was filled in
    unchecked: Floats
    audited: Floats
    surprise: Floats  # on audited tasks: the real agreement, less what would have been filled in
    surprise_squared: Floats
    ease: Floats  # how much a task's earlier answers raise the worker's chance of agreeing
    ease_squared: Floats
    ease_agreed: Floats


class Estimates:
    def __init__(
        self,
        columns: tuple[Ints, Ints, Ints, Floats],
        shape: tuple[int, int, int],
        frozen: Ints,
        audited: Flags,
        text_risks: Floats,
    ) -> None:
        """`columns` are the answers' tasks, workers, labels and confidences, oldest first. The rest are per task.

        `text_risks` are those of the releases that drew on the text, which the answers alone cannot judge; else NaN.
        """
        task, worker, label, _ = self._columns = columns
        self._shape, self._frozen, self._audited, self._text_risks = shape, frozen, audited, text_risks
        expert_labels = self._expert_labels = np.full(shape[0], -1, np.int32)
        expert_labels[task[worker == EXPERT]] = label[worker == EXPERT]
        self._model = DifficultyModel(*shape)
        if (expert_labels >= 0).any():
            self._model.fit(*columns, np.random.default_rng(0).permutation(shape[0]))
        judged = self._model.judged(np.flatnonzero(audited))
        self._strikes = int(np.count_nonzero(expert_labels[judged] != frozen[judged]))
        self._scale = audit_scale(self._strikes, self._risks(judged, before_expert=True).sum())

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
        sums = _Sums(*sum(map(self._sums, self._parts()), np.zeros((len(_Sums._fields), workers))))
        count = np.where(sums.answers > 0, sums.answers, np.nan)
        stands_for = sums.unchecked / (sums.audited + _PRIOR_AUDITS) / count  # each audited answer, as a share of all
        shift = _ease_slope(sums, count) * sums.ease / count
        own = (sums.agreed / count + stands_for * sums.surprise - shift).clip(0, 1)
        crowd = np.nansum(own) / max(1, np.count_nonzero(sums.answers))
        estimate = (count * own + _PRIOR_ANSWERS * crowd) / (count + _PRIOR_ANSWERS)

        # Wilson's interval, for as many answers as would leave the same variance.
        extra_variance = (_SHIFT_ERROR * shift) ** 2 + stands_for**2 * sums.surprise_squared
        extra_variance += (sums.doubt / count) ** 2 / (PRIOR_STRIKES + self._strikes)
        spread = (middle := (estimate * count + 2) / (count + 4)) * (1 - middle)
        width = _Z**2 * (1 / count + extra_variance / spread)
        centre, half = estimate + width / 2, np.sqrt(width * estimate * (1 - estimate) + width**2 / 4)
        low, high = (centre - half) / (1 + width), (centre + half) / (1 + width)
        if not np.isnan(self._text_risks).all():
            high += _EASIER_BY_TEXT * (1 - count / self._shape[0]) * (1 - high)
        return Accuracies(estimate, low, high)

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
        """The rows of `_Sums`, over these tasks."""
        model, answers = self._model, self._model.index.answers(tasks)
        own = np.flatnonzero((answers.worker != EXPERT) & (answers.slot >= 0))
        owners, workers, slots = answers.owners[own], answers.worker[own], answers.slot[own]

        expected = self._expected_agreement(tasks, owners, slots)
        expert_labels, audited = self._expert_labels[tasks[owners]], self._audited[tasks[owners]]
        unchecked = expert_labels < 0
        agreed = np.where(unchecked, expected, model.index.labels(tasks[owners], slots) == expert_labels)
        doubt, surprise = unchecked * np.minimum(expected, 1 - expected), audited * (agreed - expected)

        before = model.posterior(_earlier(answers, own))
        ease = np.einsum("ida,ida->i", before - model.parameters.prior, model.expert_agreement[workers])
        sums = None, agreed, doubt, unchecked, audited, surprise, surprise**2, ease, ease**2, ease * agreed
        return np.array([np.bincount(workers, weights, self._shape[1]) for weights in sums], float)

    def _expected_agreement(self, tasks: Ints, owners: Ints, slots: Ints) -> Floats:
        """For each answer: the chance that the expert would say the same, as it was before the expert was asked."""
        model, frozen, text_risks = self._model, self._frozen[tasks], self._text_risks[tasks]
        chances = model.expert_chances(model.posterior(model.index.answers(tasks, before_expert=True)))
        best = np.where(frozen >= 0, model.index.slots_of(tasks, frozen.clip(0)[:, None])[:, 0], chances.argmax(1))
        unscaled = (1 - chances[np.arange(len(tasks)), best]).clip(1e-9)
        risks = np.where(np.isnan(text_risks), np.minimum(1, self._scale * unscaled), text_risks)
        return np.where(slots == best[owners], 1 - risks[owners], (risks / unscaled)[owners] * chances[owners, slots])


def _ease_slope(sums: _Sums, count: Floats) -> float:
    """Within each worker's answers: how far agreement really follows the ease that the model predicted.

    A slope above 1 would only show that the model was fitted to these answers.
    """
    covariance = np.nansum(sums.ease_agreed - sums.ease * sums.agreed / count)
    variance = np.nansum(sums.ease_squared - sums.ease**2 / count)
    return float(np.clip((covariance + _PRIOR_SLOPE) / (variance + _PRIOR_SLOPE), 0, 1))


def _earlier(answers: TaskAnswers, rows: Ints) -> TaskAnswers:
    """For each of these rows, the answers that its task had before it."""
    lengths = np.minimum(answers.starts[answers.owners[rows] + 1] - rows - 1, _EARLIER)
    starts = np.append(0, lengths.cumsum())
    picked = np.repeat(rows + 1 - starts[:-1], lengths) + np.arange(starts[-1])
    return TaskAnswers(starts, answers.worker[picked], answers.slot[picked], answers.level[picked])
