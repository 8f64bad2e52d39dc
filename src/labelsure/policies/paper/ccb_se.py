"""CCB-SE, with safe elimination: CCB-S, without the workers who can no longer be chosen."""

import math
from dataclasses import dataclass

from labelsure.arrays import Flags
from labelsure.paper import Solver, greedy
from labelsure.paper.exploration import exact_survivors, ratio_survivors
from labelsure.policies.paper.ccb_s import CcbS
from labelsure.policies.paper.evidence import Evidence
from labelsure.policies.paper.separated import WorkerBounds
from labelsure.policies.view import View


@dataclass(kw_only=True)
class CcbSe(CcbS):
    """It drops workers by the fast ratio rule; with `solver=exact`, by the exact rule, which is monotone."""

    name = "ccb-se"
    additive = True
    solver: Solver = greedy

    def _explorers(self, view: View, bounds: WorkerBounds, evidence: Evidence) -> tuple[Flags, int]:
        knapsack, size = self._knapsack, self._batch(view, evidence.explored)
        low, high = knapsack.weights(bounds.lower), knapsack.weights(bounds.upper)
        aim = knapsack.need(bounds.max_error - self.margin)
        if not self.monotone:
            return ratio_survivors(bounds.costs, low, high, aim), size
        # At a deadline a set is chosen without the margin, so whoever could be in that one stays too.
        enough = aim if self.deadline == math.inf else knapsack.need(bounds.max_error)
        return exact_survivors(bounds.costs, low, high, aim, enough), size
