"""The difficulty model's two passes over the answers: what each task's state is, and what that says of the workers."""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Floats
from labelsure.compiled import compiled
from labelsure.models.cards import Cards


class Tables(NamedTuple):
    """A task's state is a difficulty and an apparent class. Workers are by code, so the expert is last."""

    prior: Floats  # [difficulty, class]
    hit: Floats  # [worker, difficulty, class]: the chance of naming the apparent class
    slip: Floats  # [worker, answer, class]: what is named otherwise
    tilt: Floats  # [worker, level]: by how much that confidence multiplies the odds of a hit


class Pull(NamedTuple):
    """Slopes and curvatures of the log-likelihood, and the counts of slips."""

    slope: Floats  # in the log-odds of each hit
    curvature: Floats
    slips: Floats
    tilt_slope: Floats  # in each worker's trust in their confidence
    tilt_curvature: Floats
    information: Floats  # on each worker's skill, net of doubt about the states: as fitted, and as trusted


@compiled
def states(tables: Tables, cards: Cards) -> Floats:
    """The chance of each state, as [task, difficulty, class]."""
    prior, hit, slip, tilt = tables
    starts, workers, slots, levels = cards
    difficulties, classes = prior.shape
    chances = np.empty((len(starts) - 1, difficulties, classes))
    for i in range(len(chances)):
        total = 1.0
        for d in range(difficulties):
            for a in range(classes):
                chances[i, d, a] = prior[d, a]
        for j in range(starts[i], starts[i + 1]):
            worker, said = workers[j] % len(hit), slots[j]
            if said < 0:
                continue
            boost, scale, total = tilt[worker, levels[j]], 1 / total, 0.0
            for d in range(difficulties):
                scale /= boost if d else 1  # a confident answer also suggests an easy task
                for a in range(classes):
                    h = _tilted(hit[worker, d, a], boost)
                    chances[i, d, a] *= scale * (h if a == said else (1 - h) * slip[worker, said, a])
                    total += chances[i, d, a]
        scale = 1 / total
        for d in range(difficulties):
            for a in range(classes):
                chances[i, d, a] *= scale
    return chances


@compiled
def pull(tables: Tables, cards: Cards, chances: Floats, weights: Floats, scores: Floats, loads: Floats) -> Pull:
    """Add up the tasks' evidence. `weights` has a column each for slopes, curvatures and trust."""
    prior, hit, slip, tilt = tables
    starts, workers, slots, levels = cards
    slope, curvature, slips = np.zeros(hit.shape), np.zeros(hit.shape), np.zeros(slip.shape)
    tilt_slope, tilt_curvature, information = np.zeros(len(hit)), np.zeros(len(hit)), np.zeros((2, len(hit)))
    for i in range(len(chances)):
        for j in range(starts[i], starts[i + 1]):
            worker, said = workers[j] % len(hit), slots[j]
            if said < 0:
                continue
            boost, score = tilt[worker, levels[j]], scores[worker, levels[j]]
            surprise = spread = skill_slope = skill_curvature = 0.0
            for d in range(prior.shape[0]):
                for a in range(prior.shape[1]):
                    chance = chances[i, d, a]
                    if chance < 1e-5:
                        continue
                    h = _tilted(hit[worker, d, a], boost)
                    miss, variance = (a == said) - h, h * (1 - h)
                    slope[worker, d, a] += weights[i, 0] * chance * miss
                    curvature[worker, d, a] += weights[i, 1] * chance * variance
                    slips[worker, said, a] += weights[i, 1] * chance * (a != said)
                    surprise += chance * miss
                    spread += chance * variance
                    skill_slope += chance * miss * loads[d]
                    skill_curvature += chance * (variance - miss * miss) * loads[d] * loads[d]
            tilt_slope[worker] += weights[i, 0] * surprise * score
            tilt_curvature[worker] += weights[i, 1] * spread * score * score
            for use in range(2):
                information[use, worker] += weights[i, use + 1] * (skill_curvature + skill_slope * skill_slope)
    return Pull(slope, curvature, slips, tilt_slope, tilt_curvature, information)


@compiled
def _tilted(hit: float, boost: float) -> float:
    return hit if boost == 1 else hit * boost / (1 + hit * (boost - 1))
