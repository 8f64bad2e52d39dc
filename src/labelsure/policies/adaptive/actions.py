"""From the route of each group of tasks to this round's actions.

A release cannot be undone and an answer cannot be returned, while every audit makes the price of an error more certain.
So each task is planned at a low, a middle and a high price, and what is right at all three is done first.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.models.grouping import group
from labelsure.policies.adaptive.lookahead import ERRORS, LEAVE, RELEASE
from labelsure.policies.adaptive.planner import Routes
from labelsure.policies.adaptive.schedule import Schedule
from labelsure.policies.adaptive.settings import RouterSettings

LOW, MIDDLE, HIGH = 0, 1, 2


class RoundActions(NamedTuple):
    workers: Ints  # per group: whom to ask, or a negative code
    release: Flags  # per group
    purchase_limit: int | None = None
    release_all: bool = False  # and not only one step


def price_band(schedule: Schedule, tasks: int, settings: RouterSettings) -> Floats:
    """The three prices, as multiples of the expected one."""
    if schedule.opened < settings.early_share * tasks:
        return np.array(settings.early_band)
    return np.array(settings.late_band if schedule.opened == tasks or schedule.slow_rounds else settings.middle_band)


def while_waves_grow(
    routes: Routes, workers_needed: bool, error_price: float, settings: RouterSettings
) -> RoundActions:
    """`error_price` is in expert's labels. If `workers_needed`, a first answer is bought even where it barely pays."""
    low, middle, high = routes.actions.T
    workers = np.where(routes.unanswered & workers_needed & (middle == LEAVE), low, _clear_purchases(routes))
    safe = routes.weighted_risk * error_price < settings.safe_release
    return RoundActions(workers, (high == RELEASE) & (workers < 0) & safe)


def at_the_end(routes: Routes, sizes: Ints, schedule: Schedule, step: float, settings: RouterSettings) -> RoundActions:
    """Buy what is clearly needed. Then release `step` expected errors at a time, and buy what barely pays last."""
    low, middle, high = routes.actions.T
    nobody, everything = np.full_like(middle, LEAVE), np.ones(len(sizes), bool)

    def many(workers: Ints) -> bool:
        return bool(sizes[workers >= 0].sum() > settings.few_purchases * sizes.sum() + 1)

    if schedule.last_round:
        workers = np.where(routes.unanswered | (not schedule.slow_rounds), middle, LEAVE)
        return RoundActions(workers, ~everything) if many(workers) else RoundActions(nobody, everything, None, True)
    if not schedule.slow_rounds:
        workers = _clear_purchases(routes)
        if many(workers):
            return RoundActions(workers, (high == RELEASE) & (workers < 0) & (not schedule.slow_releases))
        if (sizes * routes.weighted_risk)[middle == RELEASE].sum() > settings.enough_releases * step:
            return RoundActions(workers, middle == RELEASE)

    # Too little is ready, so buy what barely pays, but only as much as one step needs.
    workers = np.where(middle == LEAVE, low, middle)
    if not (workers >= 0).any():
        return RoundActions(nobody, everything)
    errors = np.average(routes.expected[workers >= 0, ERRORS, LOW], weights=sizes[workers >= 0])
    limit = None if schedule.slow_rounds else int(step / (errors + 1e-9)) + 1
    return RoundActions(workers, (workers == RELEASE) & (not (schedule.slow_releases and many(workers))), limit)


def in_order_of(keys: Floats, chosen: Flags, groups: Ints) -> Ints:
    """The positions of the tasks in the `chosen` groups, by the rising key of their group."""
    rank = np.empty(len(keys), np.int32)
    rank[np.argsort(keys, kind="stable")] = np.arange(len(keys))
    return group(np.where(chosen, rank, -1)[groups], len(keys))[1]


def _clear_purchases(routes: Routes) -> Ints:
    return np.where(routes.unanswered | (routes.actions[:, LOW] != RELEASE), routes.actions[:, MIDDLE], RELEASE)
