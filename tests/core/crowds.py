"""Simulated jobs whose truth is known, and whose bill is counted outside the library."""

from collections import Counter

import numpy as np

import labelsure
from benchmarks.simulated_texts import simulated_texts
from labelsure import Worker
from labelsure.codes import Purpose
from labelsure.policies import Ask, Decision, Policy, Release


class Job:
    def __init__(self, tasks=2000, labels=2, seed=0, shares=None):
        self.rng = np.random.default_rng(seed)
        self.tasks, self.labels, self.seed = list(range(tasks)), list(range(labels)), seed
        self.truth = self.rng.choice(labels, tasks, p=shares) if shares else self.rng.integers(labels, size=tasks)
        self.sheets, self.asked, self.bill = {}, Counter(), 0.0
        self.expert = self.reading("expert", self.truth, price=1.0)

    def sheet(self, accuracy):
        """One worker's answers. `accuracy` is one number, or one for each task."""
        wrong = (self.truth + self.rng.integers(1, len(self.labels), size=len(self.tasks))) % len(self.labels)
        return np.where(self.rng.random(len(self.tasks)) < accuracy, self.truth, wrong)

    def reading(self, name, sheet, **terms):
        self.sheets[name] = list(sheet.tolist() if hasattr(sheet, "tolist") else sheet)

        def answer(tasks):
            self.asked.update((name, task) for task in tasks)
            self.bill += terms.get("price", 0) * len(tasks)
            return [self.sheets[name][task] for task in tasks]

        return Worker(name, answer=answer, **terms)

    def workers(self, *accuracies, price=0.02, **terms):
        start = len(self.sheets) - 1
        return [self.reading(f"w{start + i}", self.sheet(a), price=price, **terms) for i, a in enumerate(accuracies)]

    def terms(self, workers, **options):
        return {"labels": self.labels, "workers": workers, "expert": self.expert, "seed": self.seed} | options

    def label(self, workers, **options):
        return labelsure.label(self.tasks, **self.terms(workers, **options))

    def campaign(self, workers, **options):
        return labelsure.Campaign(self.tasks, **self.terms(workers, **options))

    def answer(self, campaign, request):
        campaign.tell(request.worker, request.tasks, [self.sheets[request.worker][task] for task in request.tasks])

    def finish(self, campaign):
        while requests := campaign.waiting or campaign.ask():
            for request in requests:
                self.answer(campaign, request)
        return campaign.result()

    def wrong(self, result):
        return sum(result.labels[task] != true for task, true in enumerate(self.truth))


class TextJob(Job):
    """Its tasks have simulated texts, which say much about their classes."""

    def __init__(self, tasks=4000, labels=2, seed=0, shares=None):
        super().__init__(tasks, labels, seed, shares)
        self.texts, self.truth = simulated_texts(tasks, labels, shares=shares, seed=seed)
        self.expert = self.reading("expert", self.truth, price=1.0)

    def vectors(self, noise):
        centres = self.rng.standard_normal((len(self.labels), 16))
        return centres[self.truth] + noise * self.rng.standard_normal((len(self.tasks), 16))

    def terms(self, workers, **options):
        return super().terms(workers, **{"texts": self.texts} | options)


class FirstAnswer(Policy):
    """Releases whatever the first worker says."""

    name = "first-answer"

    def decide(self, view):
        if not view.round:
            return Decision([Ask(np.arange(view.tasks), np.zeros(view.tasks, int), Purpose.ROUTING)])
        return Decision(release=Release(view.answers.task, view.answers.label))
