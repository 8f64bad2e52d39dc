"""Each task's answers, kept up to date as they arrive, in the form that the difficulty model reads.

The model's parameters grow with the square of the classes, so many classes are folded into a few *slots*. Different
labels on one task get different slots, so agreement and disagreement are kept exactly.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT, SKIPPED
from labelsure.compiled import compiled

LEVELS = 65  # of confidence, a quarter of a logit apart; level 0 is "none given"
# A task has at most one answer, several that agree, or several that do not.
ALONE, AGREED, DISPUTED = AGREEMENTS = range(3)
_PARAMETERS = 100_000  # in all the workers' confusion matrices, at most, unless that leaves too few slots
_MIN_SLOTS, _MAX_SLOTS = 8, 32


class TaskAnswers(NamedTuple):
    """The answers to task i, newest first, are `starts[i]:starts[i + 1]`. They include the expert's, and skips."""

    starts: Ints
    worker: Ints
    slot: Ints  # or SKIPPED
    level: Ints

    @property
    def owners(self) -> Ints:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @property
    def agreement(self) -> Ints:
        """Per task: ALONE, AGREED or DISPUTED."""
        return _agreement(self.starts, self.slot)


class _Totals(NamedTuple):
    last: Ints  # per task: its newest row, or -1
    pattern: NDArray[np.uint64]  # per task: a hash of its answers
    votes: Ints  # per task: how many labels workers gave it
    levels: Floats  # per worker and level of confidence: how many labels they gave
    skips: Floats  # per worker


class AnswerIndex:
    def __init__(self, tasks: int, workers: int, labels: int) -> None:
        self.slots = min(labels, _MAX_SLOTS, max(_MIN_SLOTS, int((_PARAMETERS / (workers + 1)) ** 0.5)))
        self.classes, self.folded = labels, self.slots < labels
        self._totals = _Totals(
            np.full(tasks, -1, np.int32),
            np.zeros(tasks, np.uint64),
            np.zeros(tasks, np.int32),
            np.zeros((workers + 1, LEVELS)),
            np.zeros(workers + 1),
        )
        _, self.pattern, self.votes, self.levels, self.skips = self._totals
        self._worker = self._label = self._previous = np.empty(0, np.int32)
        self._slot = self._level = np.empty(0, np.int8)
        self.checked: Ints = np.empty(0, np.int32)  # the tasks that the expert has labelled

    def __len__(self) -> int:
        return len(self._slot)

    def add(self, task: Ints, worker: Ints, label: Ints, confidence: Floats) -> None:
        """Take the columns of all answers so far. Only the new rows are read."""
        start = len(self)
        sure = confidence[start:].astype(float).clip(1e-6, 1 - 1e-6)
        level = np.nan_to_num((4 * np.log(sure / (1 - sure)) + 17).clip(1, LEVELS - 1)).astype(np.int8)
        self._level, self._slot = np.append(self._level, level), np.append(self._slot, level)
        self._worker, self._label, self._previous = (
            np.concatenate([known, column[start:]], dtype=np.int32)
            for known, column in ((self._worker, worker), (self._label, label), (self._previous, task))
        )
        _link(start, self._worker, self._label, self._level, self.slots, self._previous, self._slot, self._totals)
        self.checked = np.append(self.checked, task[start:][(worker[start:] == EXPERT) & (label[start:] >= 0)])

    def answers(self, tasks: Ints, *, before_expert: bool = False) -> TaskAnswers:
        """With `before_expert`, only the answers that a task had when the expert was asked."""
        starts, rows = _rows(self._totals.last[tasks], self._previous, self._worker, before_expert)
        return TaskAnswers(starts, self._worker[rows], self._slot[rows], self._level[rows])

    def first_answered(self, tasks: Ints, count: int) -> Ints:
        """The first `count` of these tasks that a worker has labelled."""
        head = tasks[: 2 * count]  # usually enough, and far quicker than all
        answered = head[self.votes[head] > 0]
        return (answered if len(answered) >= count else tasks[self.votes[tasks] > 0])[:count]

    def labels(self, tasks: Ints, slots: Ints) -> Ints:
        """The label that each slot stands for on its task."""
        if not self.folded:
            return slots.astype(np.int32)
        owners, own_slots, own_labels = self._named(tasks)
        match = own_slots == slots[owners]
        labels = slots.astype(np.int32)
        labels[owners[match]] = own_labels[match]
        return labels

    def unfold(self, tasks: Ints, chances: Floats) -> Floats:
        """From [task, slot] to [task, label]. The labels that no worker named share what is left."""
        if not self.folded:
            return chances
        owners, slots, labels = self._named(tasks)
        unfolded = np.zeros((len(tasks), self.classes))
        unfolded[owners, labels] = chances[owners, slots]
        rest = (1 - unfolded.sum(1)).clip(1e-9) / (unfolded == 0).sum(1).clip(1)
        return np.where(unfolded == 0, rest[:, None], unfolded)

    def slots_of(self, tasks: Ints, labels: Ints) -> Ints:
        """A slot for each of a task's different labels, as [task, rank]."""
        if not self.folded:
            return labels
        owners, own_slots, own_labels = self._named(tasks)
        slots, taken = np.full(labels.shape, -1), np.zeros((len(tasks), self.slots), bool)
        taken[owners, own_slots] = True
        answers, ranks = np.nonzero(own_labels[:, None] == labels[owners])
        slots[owners[answers], ranks] = own_slots[answers]
        return np.where(slots < 0, np.argsort(taken, 1, kind="stable")[:, : labels.shape[1]], slots)

    def _named(self, tasks: Ints) -> tuple[Ints, Ints, Ints]:
        """For each label that a worker gave to one of the tasks: the task's position, the slot and the label."""
        starts, rows = _rows(self._totals.last[tasks], self._previous, self._worker, False)
        owners = np.repeat(np.arange(len(tasks)), np.diff(starts))
        named = (self._slot[rows] >= 0) & (self._worker[rows] != EXPERT)
        return owners[named], self._slot[rows[named]], self._label[rows[named]]


@compiled
def _link(
    start: int, worker: Ints, label: Ints, level: Ints, slots: int, previous: Ints, slot: Ints, totals: _Totals
) -> None:
    """Link each new row to the last of its task, and choose its slot. `previous` holds the rows' tasks on entry."""
    for row in range(start, len(worker)):
        task, own = previous[row], SKIPPED
        if label[row] < SKIPPED:
            continue
        if label[row] >= 0:
            taken, other = 0, totals.last[task]
            while other >= 0 and label[other] != label[row]:
                taken |= 1 << slot[other] if slot[other] >= 0 else 0
                other = previous[other]
            own = slot[other] if other >= 0 else label[row] % slots
            for _ in range(slots if other < 0 else 0):
                own = (own + (taken >> own & 1)) % slots
            totals.levels[worker[row], level[row]] += 1
            totals.votes[task] += worker[row] != EXPERT
        else:
            totals.skips[worker[row]] += 1
        slot[row], previous[row], totals.last[task] = own, totals.last[task], row
        key = np.uint64(((worker[row] + 2) * 64 + own + 1) * 128 + level[row]) * np.uint64(0x9E3779B97F4A7C15)
        key = (key ^ key >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9)
        totals.pattern[task] += key ^ key >> np.uint64(29)  # a sum, so that the answers' order does not matter


@compiled
def _rows(newest: Ints, previous: Ints, worker: Ints, before_expert: bool) -> tuple[Ints, Ints]:
    starts = np.zeros(len(newest) + 1, np.int64)
    for i in range(len(newest)):
        row, count = newest[i], 0
        while row >= 0:
            count += 1
            if before_expert and worker[row] == EXPERT:
                newest[i], count = previous[row], 0
            row = previous[row]
        starts[i + 1] = starts[i] + count
    rows = np.empty(starts[-1], np.int32)
    for i in range(len(newest)):
        row = newest[i]
        for j in range(starts[i], starts[i + 1]):
            rows[j], row = row, previous[row]
    return starts, rows


@compiled
def _agreement(starts: Ints, slots: Ints) -> Ints:
    agreement = np.full(len(starts) - 1, ALONE)
    for i in range(len(agreement)):
        last = SKIPPED
        for j in range(starts[i], starts[i + 1]):
            if slots[j] >= 0 and last >= 0:
                agreement[i] = max(agreement[i], AGREED if slots[j] == last else DISPUTED)
            last = slots[j] if slots[j] >= 0 else last
    return agreement
