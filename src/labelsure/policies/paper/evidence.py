"""What the expert's true labels have shown about each worker."""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT, UNASKED, WITHDRAWN, Purpose
from labelsure.paper.confidence import interval
from labelsure.policies.view import AnswerLog, View


class Evidence:
    """Counts and confidence bounds. They follow from the answers round by round, so a restart finds the same ones.

    A skip counts as wrong. Audits teach nothing, so the bounds are frozen once exploring ends.
    """

    def __init__(self, tasks: int, risk: float) -> None:
        self.risk = risk
        self.right: Ints = np.zeros(0, np.int64)
        self.answers: Ints = np.zeros(0, np.int64)
        self.lower: Floats = np.zeros(0)
        self.upper: Floats = np.ones(0)
        self.unchecked: Ints = np.zeros(0, np.int64)  # rows of workers' answers to tasks that are still undecided
        self._truth = np.full(tasks, UNASKED, np.int32)
        self._explored = np.zeros(tasks, bool)
        self._seen = 0

    @property
    def explored(self) -> int:
        """The paper's tau so far: the number of tasks used for learning."""
        return int(np.count_nonzero(self._explored))

    def update(self, view: View) -> None:
        if joined := view.workers - len(self.right):
            self.right, self.answers = np.pad(self.right, (0, joined)), np.pad(self.answers, (0, joined))
            self.lower, self.upper = np.pad(self.lower, (0, joined)), np.append(self.upper, np.ones(joined))
        rounds = view.answers.round
        while self._seen < len(rounds):
            stop = int(np.searchsorted(rounds, rounds[self._seen], side="right"))
            self._learn(view.answers, slice(self._seen, stop))
            self._seen = stop
        self.unchecked = self.unchecked[view.undecided[view.answers.task[self.unchecked]]]

    def _learn(self, answers: AnswerLog, new: slice) -> None:
        by_expert = answers.worker[new] == EXPERT
        rows = new.start + np.flatnonzero(by_expert)
        pilot, held = (rows[answers.purpose[rows] == purpose.value] for purpose in (Purpose.PILOT, Purpose.HELD))
        self._explored[answers.task[pilot]] = True
        for rows in (pilot, held):
            self._truth[answers.task[rows]] = answers.label[rows]

        given = new.start + np.flatnonzero(~by_expert & (answers.label[new] != WITHDRAWN))
        rows = np.concatenate([self.unchecked, given])
        truth = self._truth.take(answers.task.take(rows))
        checked = truth >= 0
        self.unchecked = rows[~checked]
        if len(self.unchecked):
            rows, truth = rows[checked], truth[checked]
        if len(rows):
            self._explored[answers.task[rows[answers.purpose.take(rows) == Purpose.HELD.value]]] = True
            outcomes = 2 * answers.worker.take(rows) + (answers.label.take(rows) == truth)
            wrong, right = np.bincount(outcomes, minlength=2 * len(self.right)).reshape(-1, 2).T
            self.right += right
            self.answers += right + wrong
            self._narrow(np.flatnonzero(right + wrong))

    def _narrow(self, workers: Ints) -> None:
        risk = self.risk / np.count_nonzero(self.answers)
        lower, upper = interval(self.right[workers], self.answers[workers], risk)
        self.lower[workers] = lower.clip(self.lower[workers], self.upper[workers])
        self.upper[workers] = upper.clip(self.lower[workers], self.upper[workers])
