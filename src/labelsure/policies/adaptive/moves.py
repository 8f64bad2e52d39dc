"""From the tasks' plans to this round's moves.

A release cannot be undone and an answer cannot be returned, while the price of an error is known better with every audit.
So each task is planned at a low, the expected and a high price, and what is clear at all three is done first.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.policies.adaptive.lookahead import ERRORS, LEAVE, RELEASE
from labelsure.policies.adaptive.pace import Pace
from labelsure.policies.adaptive.planner import Plans

_LOW, _EXPECTED, _HIGH = 0, 1, 2
_EARLY = 0.25  # the share of the tasks that get answers generously, so that the model sees what more answers can do
_GENEROUS = 1.2
_MIDDLE = (0.4, 1.2)
_LATE = (0.85, 1.3)
_SAFE = 0.7  # while waves go on, a release may risk this share of the expert's price
_FEW = 0.02


class Moves(NamedTuple):
    """Positions among the tasks in play."""

    buy: Ints
    workers: Ints
    release: Ints  # safest first


def price_band(pace: Pace, tasks: int) -> Floats:
    """The three prices, as multiples of the expected one."""
    if pace.front < _EARLY * tasks:
        return np.array([0.7, 1, 1]) * _GENEROUS
    low, high = _LATE if pace.front == tasks or pace.hurried else _MIDDLE
    return np.array([low, 1, high])


def while_waves_grow(plans: Plans, fresh: Flags, hopeful: Flags, price_in_experts: float, room: float) -> Moves:
    """`hopeful` tasks get a first answer even if it barely pays, since some tasks must use the allowance."""
    low, expected, high = plans.actions.T
    workers = np.where(fresh & hopeful & (expected == LEAVE), low, expected)
    buy = (workers >= 0) & (fresh | (low != RELEASE))
    safe = (high == RELEASE) & ~buy & (plans.risk * price_in_experts < _SAFE)
    return Moves(np.flatnonzero(buy), workers[buy], _safest(plans.risk, safe, room))


def at_the_end(plans: Plans, fresh: Flags, pace: Pace, patient: bool, room: float) -> Moves:
    """Buy what is clearly needed; then release a stride at a time, and take each marginal step only when it is next.

    If `patient`, no release is made while there is much to buy, since each means a round trip to the expert.
    """
    low, expected, high = plans.actions.T
    buy = (expected >= 0) & (fresh | (low != RELEASE))
    workers, release = expected, (high == RELEASE) & ~buy & (not patient)
    if pace.last_call:
        buy &= fresh | patient
        if buy.sum() <= _FEW * len(buy):
            buy, release, room = np.zeros_like(buy), np.ones_like(buy), np.inf
    elif pace.hurried or buy.sum() <= _FEW * len(buy) + 1:
        release = expected == RELEASE
        if pace.hurried or plans.risk[release].sum() < 0.3 * room:
            workers = np.where(expected == LEAVE, low, expected)
            extra = (expected == LEAVE) & (low >= 0)
            buy = (expected >= 0) | (extra & (np.cumsum(extra * plans.expected[:, ERRORS, _LOW]) <= room))
            release = (workers == RELEASE) if buy.any() else np.ones_like(buy)
            release &= not (patient and buy.sum() > _FEW * len(buy))
    return Moves(np.flatnonzero(buy), workers[buy], _safest(plans.risk, release, room))


def _safest(risk: Floats, among: Flags, room: float) -> Ints:
    """The safest tasks, until their expected errors fill the room."""
    places = np.flatnonzero(among)
    places = places[np.argsort(risk[places], kind="stable")]
    return places[: 1 + np.searchsorted(risk[places].cumsum(), room)]
