"""CCB-NS, for known costs: it explores only the set that it hopes for, and enough others to be safe."""

from dataclasses import dataclass

from labelsure.arrays import Flags
from labelsure.paper.exploration import topped_up
from labelsure.policies.paper.ccb import Ccb
from labelsure.policies.paper.evidence import Evidence
from labelsure.policies.paper.learner import is_slow
from labelsure.policies.paper.separated import Pool
from labelsure.policies.view import View


@dataclass(kw_only=True)
class CcbNs(Ccb):
    name = "ccb-ns"

    def _explorers(self, view: View, pool: Pool, evidence: Evidence) -> tuple[Flags, int]:
        hopeful, knapsack = self._hopeful(pool), self._knapsack
        team = topped_up(hopeful, pool.costs, knapsack.weights(pool.lower), knapsack.need(pool.max_error))
        # The hope rests on its least known member, so a batch is sized to what is known of them.
        known = evidence.explored if is_slow(view) else int(evidence.answers[hopeful].min(initial=evidence.explored))
        return team, self._batch(view, known)
