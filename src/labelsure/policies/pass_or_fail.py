"""Finding out whether held labels are within the target, from a random sample that grows until it can tell."""

from itertools import pairwise

import numpy as np

from labelsure.arrays import Ints
from labelsure.assurance.acceptance import Stage, stages
from labelsure.codes import EXPERT, SKIPPED, UNASKED, Purpose
from labelsure.errors import InputError
from labelsure.job.verdict import PASS_OR_FAIL, Verdict
from labelsure.policies.base import Ask, Decision, Policy, Release
from labelsure.policies.view import View

_MOST_STAGES = 4  # on one sheet, since a small sample can make a clear case look close


class PassOrFail(Policy):
    """It asks no worker and mends nothing: with the verdict, the other labels are released as they are."""

    name = PASS_OR_FAIL
    promises = False

    def check(self, view: View) -> None:
        counts = np.bincount(view.answers.task[_held_rows(view)], minlength=view.tasks)
        if (counts != 1).any():
            raise InputError(
                f"Pass or fail needs one held label for each task. Tasks with none: {(counts == 0).sum():,}. "
                f"With several: {(counts > 1).sum():,}. The labels go under [[held]], or in answers=. Nothing was "
                "bought, so mend them and start again: in a folder, delete ledger.sqlite first."
            )

    def decide(self, view: View) -> Decision:
        sample = Sample(view)
        if (sample.held < 0).any():  # the job began under another policy
            self.check(view)
        verdict = sample.verdict()
        if verdict is None or (verdict.passed is None and view.sheets_left > 0):
            stage = sample.ahead[0] if view.sheets_left > 1 else sample.ample(verdict)
            return Decision([Ask.expert(sample.unasked(stage), Purpose.AUDIT)])
        tasks = np.flatnonzero(view.undecided)
        return Decision(release=Release(tasks, sample.held[tasks]))


class Sample:
    """The rows in the job's one random order, and how far the expert has come in it."""

    def __init__(self, view: View) -> None:
        self._view, held = view, _held_rows(view)
        tasks, first = np.unique(view.answers.task[held], return_index=True)
        self.held: Ints = np.full(view.tasks, UNASKED)
        self.held[tasks] = view.answers.label[held[first]]
        rows = np.repeat(np.arange(view.tasks), 1 if view.weights is None else view.weights)
        # Sorted random numbers, since NumPy keeps those the same in later releases, and a job may outlast one.
        self._order = rows[np.random.PCG64(view.seed).random_raw(len(rows)).argsort(kind="stable")]
        answered = np.append(view.expert_labels[self._order] >= SKIPPED, False).argmin()
        planned = stages(len(rows), view.allowed, view.target.risk)
        self.behind = [stage for stage in planned if stage.size <= answered]
        self.ahead = planned[len(self.behind) :]

    def verdict(self) -> Verdict | None:
        """From the largest sample that settles it, or else from the largest. None before the first is answered."""
        verdicts = list(map(self._verdict_at, reversed(self.behind))) if (self.held >= 0).all() else []
        return min(verdicts, key=lambda verdict: verdict.passed is None, default=None)

    def ample(self, so_far: Verdict | None) -> Stage:
        """For the last sheet: one past the first stage that would settle it, if the share of wrong labels stays."""
        within_reach = self.ahead[:_MOST_STAGES]
        for stage, following in pairwise(within_reach):
            if so_far and self._verdict_for(stage, round(so_far.error_rate.value * stage.size)).passed is not None:
                return following
        return within_reach[-1]

    def unasked(self, stage: Stage) -> Ints:
        """In the order of the sample, so that what a budget cuts off comes last."""
        tasks = self._order[: stage.size]
        tasks = tasks[np.sort(np.unique(tasks, return_index=True)[1])]
        return np.asarray(tasks[self._view.undecided[tasks]])

    def _verdict_at(self, stage: Stage) -> Verdict:
        tasks = self._order[: stage.size]
        return self._verdict_for(stage, int(np.count_nonzero(self.held[tasks] != self._view.expert_labels[tasks])))

    def _verdict_for(self, stage: Stage, wrong: int) -> Verdict:
        rows = len(self._order)
        return Verdict.of(self._view.target, rows, stage.size, wrong, *stage.bounds(rows, wrong))


def _held_rows(view: View) -> Ints:
    answers = view.answers
    return np.flatnonzero((answers.purpose == Purpose.HELD) & (answers.worker != EXPERT) & (answers.label >= 0))
