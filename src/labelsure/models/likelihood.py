"""The difficulty model's compiled loops: each task's posterior, the labels that it supports, and the gradients.

Workers and slots are made unsigned, which spares Numba's test for a negative index.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats
from labelsure.codes import EXPERT
from labelsure.compiled import compiled
from labelsure.models.answer_index import TaskAnswers


class ModelParameters(NamedTuple):
    """A task's hidden state is a difficulty and an apparent class. Workers are by code, so the expert is last."""

    prior: Floats  # [difficulty, class]
    accuracy: Floats  # [worker, difficulty, class]: the chance of naming the apparent class
    confusion: Floats  # [worker, answer, class]: the chance of each answer, given that it is not the apparent class
    confidence_odds: Floats  # [worker, level]: the factor that this confidence puts on the odds of being right


class Gradients(NamedTuple):
    """The log-likelihood's first derivatives, its curvatures (minus the second ones), and expected counts."""

    accuracy: Floats  # by the log-odds of each accuracy
    accuracy_curvature: Floats
    confusion_counts: Floats
    confidence: Floats  # by each worker's confidence slope
    confidence_curvature: Floats
    skill_information: Floats  # [use, worker]: the observed information, under the last two columns of weights


@compiled
def posterior(parameters: ModelParameters, answers: TaskAnswers) -> Floats:
    """The chance of each hidden state, given the task's answers, as [task, difficulty, class]."""
    prior, accuracy, confusion, confidence_odds = parameters
    starts, workers, slots, levels = answers
    difficulties, classes = prior.shape
    chances = np.empty((len(starts) - 1, difficulties, classes))
    for i in range(len(chances)):
        total = 1.0
        for d in range(difficulties):
            for a in range(classes):
                chances[i, d, a] = prior[d, a]
        for j in range(starts[i], starts[i + 1]):
            if slots[j] < 0:
                continue
            worker, said = np.uint64(len(accuracy) - 1 if workers[j] == EXPERT else workers[j]), np.uint8(slots[j])
            odds, scale, total = confidence_odds[worker, levels[j]], 1 / total, 0.0
            for d in range(difficulties):
                scale /= odds if d else 1  # a confident answer also suggests an easy task
                for a in range(classes):
                    right = _with_odds(accuracy[worker, d, a], odds)
                    chances[i, d, a] *= scale * (right if a == said else (1 - right) * confusion[worker, said, a])
                    total += chances[i, d, a]
        scale = 1 / total
        for d in range(difficulties):
            for a in range(classes):
                chances[i, d, a] *= scale
    return chances


@compiled
def gradients(
    parameters: ModelParameters,
    answers: TaskAnswers,
    chances: Floats,
    weights: Floats,
    scores: Floats,
    loadings: Floats,
) -> Gradients:
    """Sum over the tasks, whose posteriors are `chances`. `scores` are the standardized confidence levels.

    `weights` has three columns: for first derivatives, for curvatures, and for how sure we may be of a worker's skill.
    """
    prior, accuracy, confusion, confidence_odds = parameters
    starts, workers, slots, levels = answers
    count = len(accuracy)
    slope, curvature, mistakes = np.zeros(accuracy.shape), np.zeros(accuracy.shape), np.zeros(confusion.shape)
    confidence_slope, confidence_curvature, information = np.zeros(count), np.zeros(count), np.zeros((2, count))
    for i in range(len(chances)):
        slope_weight, weight = weights[i, 0], weights[i, 1]
        for j in range(starts[i], starts[i + 1]):
            if slots[j] < 0:
                continue
            worker, said = np.uint64(count - 1 if workers[j] == EXPERT else workers[j]), np.uint8(slots[j])
            odds, score = confidence_odds[worker, levels[j]], scores[worker, levels[j]]
            mean_residual = mean_variance = skill_slope = skill_curvature = 0.0
            for d in range(prior.shape[0]):
                for a in range(prior.shape[1]):
                    chance = chances[i, d, a]
                    if chance < 1e-5:
                        continue
                    right = _with_odds(accuracy[worker, d, a], odds)
                    residual, variance = (a == said) - right, right * (1 - right)
                    slope[worker, d, a] += slope_weight * chance * residual
                    curvature[worker, d, a] += weight * chance * variance
                    mistakes[worker, said, a] += weight * chance * (a != said)
                    mean_residual += chance * residual
                    mean_variance += chance * variance
                    skill_slope += chance * residual * loadings[d]
                    skill_curvature += chance * (variance - residual * residual) * loadings[d] * loadings[d]
            confidence_slope[worker] += slope_weight * mean_residual * score
            confidence_curvature[worker] += weight * mean_variance * score * score
            for use in range(2):
                information[use, worker] += weights[i, use + 1] * (skill_curvature + skill_slope * skill_slope)
    return Gradients(slope, curvature, mistakes, confidence_slope, confidence_curvature, information)


@compiled
def supported(answers: TaskAnswers, chances: Floats, weights: Floats, unnamed: bool) -> Flags:
    """The named slots whose weighted `chances` are above the mean. If `unnamed`, the highest need not be named."""
    tasks, difficulties, classes = chances.shape
    flags, support = np.zeros((tasks, classes), np.bool_), np.empty(classes)
    for i in range(tasks):
        total, highest, answered = 0.0, -np.inf, False
        for a in range(classes):
            own = 0.0
            for d in range(difficulties):
                own += chances[i, d, a] * weights[d, a]
            support[a], total, highest = own, total + own, max(highest, own)
        for j in range(answers.starts[i], answers.starts[i + 1]):
            if answers.slot[j] >= 0:
                flags[i, answers.slot[j]], answered = support[answers.slot[j]] > total / classes, True
        for a in range(classes if answered and unnamed else 0):
            flags[i, a] |= support[a] == highest
    return flags


@compiled
def _with_odds(chance: float, factor: float) -> float:
    return chance if factor == 1 else chance * factor / (1 + chance * (factor - 1))
