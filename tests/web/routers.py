"""Routers whose decisions a test can foresee."""

import numpy as np

from labelsure.auctions.calls import Lower
from labelsure.codes import EXPERT, Purpose
from labelsure.policies import Ask, Decision, Policy, Release


class Dealer(Policy):
    """Deals each task to one worker, in turn, and releases their answers."""

    name = "dealer"

    def decide(self, view):
        answers, labels = view.answers, np.full(view.tasks, -2)
        given = (answers.worker != EXPERT) & (answers.label >= -1)
        labels[answers.task[given]] = answers.label[given]
        if len(tasks := np.flatnonzero(view.undecided & (labels == -2))):
            hired = self.hire(view)
            return Decision([Ask(tasks, np.resize(hired, len(tasks)), Purpose.ROUTING)] if len(hired) else [])
        tasks = np.flatnonzero(view.undecided & (labels >= 0))
        return Decision(release=Release(tasks, labels[tasks]))

    def hire(self, view):
        return np.flatnonzero(view.available)


class Favourite(Dealer):
    """Gives everything to the first worker who is here."""

    def hire(self, view):
        return super().hire(view)[:1]


class Choosy(Dealer):
    """Trusts only the first worker, and without them leaves the job to the expert."""

    def hire(self, view):
        return np.flatnonzero(view.available[:1])


class Haggler(Dealer):
    """Turns the clock to 0.04 first."""

    def decide(self, view):
        return Decision(**vars(super().decide(view)) | {"call": Lower(np.full(view.workers, 0.04))})
