"""The default router."""

import numpy as np

from labelsure.codes import EXPERT, WITHDRAWN, Purpose
from labelsure.models import Votes, dawid_skene
from labelsure.policies.base import Ask, Decision, Outlook, Policy, Release
from labelsure.policies.sampling import random_workers
from labelsure.policies.view import View


class Adaptive(Policy):
    """Asks up to three workers a task, and releases in order of rising risk."""

    name = "adaptive"

    def decide(self, view: View) -> Decision:
        rng = np.random.default_rng([view.seed, view.round])
        answers, tasks = view.answers, np.flatnonzero(view.undecided)
        if view.allowed < 5:
            return Decision()
        asked = (answers.worker != EXPERT) & (answers.label != WITHDRAWN)
        counts = np.bincount(answers.task[asked], minlength=view.tasks)[tasks]
        shape = view.tasks, view.workers, view.labels
        consensus = dawid_skene(Votes.of(answers.task, answers.worker, answers.label, shape))
        wanted = np.where(counts < 2, 2 - counts, (counts < 3) & (consensus.confidences[tasks] < 0.95))
        ask = Ask(*random_workers(view, tasks, wanted, rng), Purpose.ROUTING)
        alone = view.expert_price * len(tasks)
        if len(ask.tasks):
            return Decision([ask], outlook=Outlook(0.1 * alone, 0.6 * alone, len(tasks) // 2) if view.round else None)
        tasks = tasks[consensus.labels[tasks] >= 0]
        tasks = tasks[np.argsort(-consensus.confidences[tasks], kind="stable")]
        return Decision(release=Release(tasks, consensus.labels[tasks]))
