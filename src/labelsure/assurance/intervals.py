"""Intervals for what an audit has not seen. They hold wherever it stops, and `docs/estimates.md` has the proof.

Each task counts +1, -1 or 0 for each of its rows. A task's *exposure* is how often the audit could be expected to have
picked it. So the picks of each sign are a count whose mean is the exposure of that sign, which can be bet on.
"""

import math

import numpy as np

from labelsure.arrays import Floats

# Most lie near -1 and 1, which win fastest when few wrong labels are found.
_STAKES = np.cos(np.pi * (np.arange(64) + 0.5) / 64)
_NEWTON_STEPS = 25


def net_exposure_range(plus: Floats, minus: Floats, risk: float) -> tuple[Floats, Floats]:
    """For each pair of counts of picks: bounds on the exposure of the tasks that count +1, less that of the -1."""
    pairs, places = np.unique(np.stack([plus, minus]), axis=1, return_inverse=True)
    return -_most(pairs[1], pairs[0], risk)[places], _most(pairs[0], pairs[1], risk)[places]


def _most(plus: Floats, minus: Floats, risk: float) -> Floats:
    """The net exposure above which the mean of the bets would have grown to 1 / risk."""
    start = np.outer(plus, np.log1p(-_STAKES)) + np.outer(minus, np.log1p(_STAKES))
    goal, rising = math.log(len(_STAKES) / risk), _STAKES > 0
    # Here one bet alone reaches the goal. The log of their sum is convex, so Newton's steps stay on the safe side.
    net = ((goal - start[:, rising]) / _STAKES[rising]).min(axis=1)
    for _ in range(_NEWTON_STEPS):
        gains = np.exp(start + np.outer(net, _STAKES) - goal)
        total = gains.sum(axis=1)
        net -= np.log(total) * total / (gains @ _STAKES)
    return np.asarray(net)
