"""Constrained confidence bounds: explore until the cheapest set that may be good enough surely is."""

from dataclasses import dataclass
from typing import cast

from labelsure.arrays import Flags, Floats
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.policies.paper.separated import Separated, WorkerBounds
from labelsure.policies.view import View


@dataclass(kw_only=True)
class Ccb(Separated):
    """The stopping rule of the three CCB policies.

    Args:
        margin: Search for a set whose error is this much under the target, which is certified sooner.
        slack: Settle for a certified set that costs at most this much more a task than the best one may.
    """

    margin: float = 0.0
    slack: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.margin >= 0 and self.slack >= 0) or (self.margin and self.slack):
            raise InputError("margin and slack are two ways to stop exploring sooner. Give at most one, above 0.")
        # Cached, since a step may need it twice and it is slow to find.
        self._last_optimistic: tuple[WorkerBounds, Flags] | None = None

    def check(self, view: View) -> None:
        if self.margin and self.margin >= view.target.max_error:
            raise InputError(f"margin ({self.margin}) must be less than max_error ({view.target.max_error}).")
        super().check(view)

    def _final_team(self, view: View, bounds: WorkerBounds, elapsed: float) -> Flags | None:
        if elapsed >= 1:
            return self._cheapest(bounds.costs, bounds.lower, bounds.max_error)
        team = self._optimistic_team(bounds)
        if not view.reach.unlimited[team].all():  # it cannot take every task, so others must be known too
            return None
        if self.slack:
            certified = self._cheapest(bounds.costs, bounds.lower, bounds.max_error)
            extra = bounds.costs[certified].sum() - bounds.costs[team].sum()
            return certified if extra <= money.to_units(self.slack) else None
        return team if self.constraint.holds(bounds.lower[team], bounds.max_error) else None

    def _optimistic_team(self, bounds: WorkerBounds) -> Flags:
        """The cheapest set that may be good enough: within the margin, if any may be."""
        if self._last_optimistic is None or self._last_optimistic[0] is not bounds:
            aim = bounds.max_error - self.margin
            aim = aim if self.constraint.holds(bounds.upper, aim) else bounds.max_error
            self._last_optimistic = bounds, self._cheapest(bounds.costs, bounds.upper, aim)
        return self._last_optimistic[1]

    def _cheapest(self, costs: Floats, qualities: Floats, max_error: float) -> Flags:
        """For a pool in which the constraint holds."""
        return cast(Flags, self.constraint.cheapest(costs, qualities, max_error, self.solver))
