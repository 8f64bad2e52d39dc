"""The usual practice, as a baseline: a fixed number of random workers a task, and their vote."""

import numpy as np

from labelsure.arrays import Ints
from labelsure.codes import EXPERT, WITHDRAWN, Purpose
from labelsure.models import Votes, majority_vote
from labelsure.policies.base import Ask, Decision, Policy, Release
from labelsure.policies.sampling import random_workers
from labelsure.policies.view import View


class Majority(Policy):
    """It promises nothing. A task that no worker labels goes to the expert."""

    name = "majority"
    promises = False

    def __init__(self, overlap: int = 3) -> None:
        self.overlap = overlap

    def decide(self, view: View) -> Decision:
        rng = np.random.default_rng([view.seed, view.round])
        answers, tasks = view.answers, np.flatnonzero(view.undecided)
        asked = (answers.worker != EXPERT) & (answers.label != WITHDRAWN)
        short: Ints = self.overlap - np.bincount(answers.task[asked], minlength=view.tasks)[tasks]
        ask = Ask(*random_workers(view, tasks, short, rng), Purpose.ROUTING)
        if len(ask.tasks):
            return Decision([ask])
        votes = Votes.of(answers.task, answers.worker, answers.label, (view.tasks, view.workers, view.labels))
        labels = majority_vote(votes).labels[tasks]
        return Decision(release=Release(tasks[labels >= 0], labels[labels >= 0]))
