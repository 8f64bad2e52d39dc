"""From the plans for each kind of task to this round's moves.

A release cannot be undone nor an answer returned, while the price of an error is known better with every audit. So each
task is planned at a low, the expected and a high price, and what is clear at all three is done first.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.models.votes import group
from labelsure.policies.adaptive.lookahead import ERRORS, LEAVE, RELEASE
from labelsure.policies.adaptive.pace import Pace
from labelsure.policies.adaptive.planner import Plans

LOW, EXPECTED, HIGH = 0, 1, 2

_EARLY = 0.45  # the share of the tasks that get answers generously, so that the model sees what more answers can do
_GENEROUS = 1.2
_MIDDLE = (0.5, 1.2)  # the low and the high price while waves grow
_LATE = (0.8, 1.3)
_SAFE = 0.6  # while waves go on, a release may risk this share of the expert's price
_FEW = 0.04  # of the tasks: purchases that are not worth a round of their own


class Moves(NamedTuple):
    workers: Ints  # per kind: whom to ask, or a negative code
    release: Flags  # per kind
    most: int | None = None  # tasks to buy an answer for
    rest: bool = False  # release all, and not just a stride


def price_band(pace: Pace, tasks: int) -> Floats:
    """The three prices, as multiples of the expected one."""
    if pace.front < _EARLY * tasks:
        return np.array([0.7 * _GENEROUS, _GENEROUS, _GENEROUS])
    low, high = _LATE if pace.front == tasks or pace.hurried else _MIDDLE
    return np.array([low, 1, high])


def while_waves_grow(plans: Plans, fresh: Flags, hopeful: bool, error_price: float) -> Moves:
    """`error_price` is in expert's labels. If `hopeful`, a first answer is bought even where it barely pays."""
    low, expected, high = plans.actions.T
    workers = np.where(fresh & hopeful & (expected == LEAVE), low, _clear_purchases(plans, fresh))
    return Moves(workers, (high == RELEASE) & (workers < 0) & (plans.risk * plans.exposure * error_price < _SAFE))


def at_the_end(plans: Plans, fresh: Flags, sizes: Ints, pace: Pace, room: float) -> Moves:
    """Buy what is clearly needed; then release a stride at a time, and take each marginal step only when it is next."""
    low, expected, high = plans.actions.T
    nothing, everything = np.full_like(expected, LEAVE), np.ones_like(fresh)

    def many(workers: Ints) -> bool:
        return bool(sizes[workers >= 0].sum() > _FEW * sizes.sum() + 1)

    if pace.last_call:
        workers = np.where(fresh | (not pace.hurried), expected, LEAVE)
        return Moves(workers, ~everything) if many(workers) else Moves(nothing, everything, rest=True)
    workers = _clear_purchases(plans, fresh)
    if many(workers) and not pace.hurried:
        return Moves(workers, (high == RELEASE) & (workers < 0) & (not pace.patient))
    if (sizes * plans.risk * plans.exposure)[expected == RELEASE].sum() > 0.3 * room and not pace.hurried:
        return Moves(workers, expected == RELEASE)

    # Too little is ready, so take the marginal steps, but only as many as one stride needs.
    workers = np.where(expected == LEAVE, low, expected)
    if not (workers >= 0).any():
        return Moves(nothing, everything)
    errors = np.average(plans.expected[workers >= 0, ERRORS, LOW], weights=sizes[workers >= 0])
    most = None if pace.hurried else int(room / (errors + 1e-9)) + 1
    return Moves(workers, (workers == RELEASE) & (not (pace.patient and many(workers))), most)


def safest(risk: Floats, among: Flags, kinds: Ints) -> Ints:
    """The positions of the tasks of the kinds `among`, safest first."""
    rank = np.empty(len(risk), np.int32)
    rank[np.argsort(risk, kind="stable")] = np.arange(len(risk))
    return group(np.where(among, rank, -1)[kinds], len(risk))[1]


def _clear_purchases(plans: Plans, fresh: Flags) -> Ints:
    return np.where(fresh | (plans.actions[:, LOW] != RELEASE), plans.actions[:, EXPECTED], RELEASE)
