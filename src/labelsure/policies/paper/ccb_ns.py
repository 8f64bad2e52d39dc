"""CCB-NS, for known costs: it explores the cheapest set that may be good enough, and enough others to be safe."""

from dataclasses import dataclass

from labelsure.arrays import Flags
from labelsure.paper.exploration import topped_up
from labelsure.policies.paper.ccb import Ccb
from labelsure.policies.paper.evidence import Evidence
from labelsure.policies.paper.learner import is_slow
from labelsure.policies.paper.separated import WorkerBounds
from labelsure.policies.view import View


@dataclass(kw_only=True)
class CcbNs(Ccb):
    name = "ccb-ns"

    def _explorers(self, view: View, bounds: WorkerBounds, evidence: Evidence) -> tuple[Flags, int]:
        optimistic, knapsack = self._optimistic_team(bounds), self._knapsack
        team = topped_up(optimistic, bounds.costs, knapsack.weights(bounds.lower), knapsack.need(bounds.max_error))
        # The member with the fewest checked answers has the widest interval, so their count sets the batch size.
        known = evidence.explored if is_slow(view) else int(evidence.answers[optimistic].min(initial=evidence.explored))
        return team, self._batch(view, known)
