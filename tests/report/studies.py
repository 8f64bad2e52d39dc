"""Studies made from plain numbers."""

import numpy as np

from labelsure.experiments.records import STAGES, Run, Series, Study, WorkerFigures
from labelsure.job.target import Target


def study_of(run):
    return Study("Made up", 100, 2, ["a", "b"], run.cost / 10, [Series("policy", Target.of(0.1), [run])])


def run_of(answers, bids):
    answers, bids, accuracies = np.array(answers), np.array(bids, float), np.array([0.8, 0.9])
    workers = WorkerFigures(answers, 3.0 * answers, accuracies, accuracies, bids, (3 - bids) * answers)
    cost = workers.pay.sum()
    return Run(cost, 5, True, {"routing": cost}, 0, workers, STAGES * cost)
