"""Explore with everyone at the ceiling price, then auction the rest of the job. An honest bid is always best."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.auctions.calls import Hire
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.paper import Solver, exact
from labelsure.policies.base import Decision
from labelsure.policies.paper.evidence import Evidence
from labelsure.policies.paper.learner import costs_of
from labelsure.policies.paper.separated import Separated, WorkerBounds, usual_deadline
from labelsure.policies.view import View


@dataclass(kw_only=True)
class ExploreThenAuction(Separated):
    """No bid can change when exploring ends, or what it pays."""

    name = "explore-then-auction"
    solver: Solver = field(default_factory=lambda: exact, init=False)

    def _check_bidders(self, view: View) -> None:
        if not view.reach.unlimited[view.bidders].all():
            raise InputError(
                "This auction hires one team for all tasks, so no bidder may have a limit. Use 'adaptive'."
            )
        self._check_budget(view)

    def _check_budget(self, view: View) -> None:
        most = int(view.undecided.sum()) * float(view.prices.sum() + view.expert_price)
        if view.bidders.any() and view.budget_left < most and not math.isclose(view.budget_left, most):
            raise InputError(
                "An auction's budget must cover the whole job, or a false bid could pay off. At the ceiling price, "
                f"that is up to {money.show(most)}, and {money.show(view.budget_left)} is left. Raise the budget, "
                "remove it, or invite fewer bidders."
            )

    def _usable(self, view: View) -> Flags:
        """Bidders count even when they have left, so that the auction's result does not start exploring again."""
        return view.reach.unlimited & (view.available | view.bidders)

    def _deadline(self, view: View) -> float:
        return usual_deadline(view) if self.deadline == math.inf else super()._deadline(view)

    def _final_team(self, view: View, bounds: WorkerBounds, elapsed: float) -> Flags | None:
        """Wait a while for every worker to have a rival, since one who has none is paid the ceiling."""
        rivalled = self.constraint.holds(np.sort(bounds.lower)[:-1], bounds.max_error)
        ready = elapsed >= (1 if rivalled else 2) and self.constraint.holds(
            bounds.lower[view.available], bounds.max_error
        )
        return view.available & view.reach.unlimited if ready else None

    def _exploit(self, view: View, evidence: Evidence, tasks: Ints, team: Flags | None) -> Decision:
        decision = super()._exploit(view, evidence, tasks, None)
        if team is None:
            return decision
        self._check_budget(view)
        weights = self._knapsack.weights(evidence.lower * team)
        return replace(decision, call=Hire(costs_of(view), weights, self._knapsack.need(view.target.max_error)))

    def _costs_to_come(self, view: View) -> Floats:
        """The bidders who are left have won, so they are in the team whatever their prices."""
        return costs_of(view) * ~view.bidders
