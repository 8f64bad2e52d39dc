"""Confidence intervals for a worker's quality that hold at all times at once."""

import math

import numpy as np
from scipy.special import betaln, expit

from labelsure.arrays import Floats, Ints


def interval(right: Ints, answers: Ints, risk: float) -> tuple[Floats, Floats]:
    """The qualities under which the answers are at least `risk` times as likely as under a uniform mixture of all.

    By Ville's inequality, a worker's interval ever misses their quality with chance at most `risk`.
    """
    ends = _lower_end(np.concatenate([right, answers - right]), np.concatenate([answers, answers]), risk)
    return ends[: len(right)], 1 - ends[len(right) :]


def radius(answers: int, risk: float) -> float:
    """`interval` lies within this distance of the share of right answers."""
    return math.sqrt(math.log((answers + 1) / risk) / (2 * answers))


def _lower_end(right: Ints, answers: Ints, risk: float) -> Floats:
    ends, some = np.zeros(len(right)), right > 0
    right, answers = right[some], answers[some]
    level = math.log(risk) + betaln(right + 1, answers - right + 1)
    # The likelihood is concave in the log odds, so Newton's steps from outside the interval never enter it.
    odds = level / right
    step = np.ones(len(right))
    while step.max(initial=0) > 1e-6:
        chance = expit(odds)
        step = (level - right * odds - answers * np.log1p(-chance)) / (right - answers * chance)
        odds = odds + step
    ends[some] = expit(odds)
    return ends
