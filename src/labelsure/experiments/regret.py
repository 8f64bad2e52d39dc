"""What a run did, beside what was best and what the paper's theory allows."""

from dataclasses import dataclass

import numpy as np

from labelsure.arrays import Floats
from labelsure.codes import EXPERT, Purpose, Settled
from labelsure.engine import Outcome
from labelsure.experiments.records import STAGES
from labelsure.paper import Additive, Constraint, Solver, theory
from labelsure.policies import Policy
from labelsure.policies.paper.ccb import Ccb
from labelsure.policies.paper.ccb_ns import CcbNs


@dataclass(frozen=True)
class Oracle:
    """Knows every quality and cost. Regret counts the true cost of the work, whatever was paid for it."""

    qualities: Floats
    costs: Floats
    expert_price: float
    constraint: Constraint
    solver: Solver
    max_error: float

    def evaluate(
        self, outcome: Outcome, policy: Policy, risk: float, penalty: float
    ) -> tuple[Floats, dict[str, float]]:
        """The run's cost regret at each of STAGES, and its figures."""
        answers, tasks = outcome.answers, outcome.job.tasks
        best = self.constraint.cheapest(self.costs, self.qualities, self.max_error, self.solver)
        optimum = self.expert_price if best is None else float(self.costs[best].sum())
        costs = np.bincount(answers.task, np.append(self.costs, self.expert_price).take(answers.worker), tasks)
        last = np.zeros(tasks, np.int32)
        np.maximum.at(last, answers.task, answers.round)
        regret = np.append(0, np.cumsum(costs[np.argsort(last, kind="stable")] - optimum))

        figures: dict[str, float] = {
            "optimal_cost": optimum * tasks,
            "cost_regret": float(regret[-1]),
            "regret_with_penalty": theory.regret(float(regret[-1]), risk, penalty),
            "constraint_violations": self._violations(outcome),
            "exploration_tasks": int((answers.purpose[answers.worker == EXPERT] == Purpose.PILOT).sum()),
        }
        bounds = self._bounds(policy, tasks, risk) if isinstance(policy, Ccb) else {}
        return np.interp(STAGES * tasks, np.arange(tasks + 1), regret), figures | bounds

    def _violations(self, outcome: Outcome) -> int:
        """The tasks whose label came from a set of workers that truly misses the constraint."""
        answers, released = outcome.answers, outcome.settled == Settled.RELEASED

        def per_task(values: Floats) -> Floats:
            sums = np.bincount(answers.task, np.append(values, 0).take(answers.worker), len(released))
            return np.asarray(sums[released])

        if isinstance(self.constraint, Additive):
            weights = per_task(self.constraint.weights(self.qualities))
            return int((weights < self.constraint.need(self.max_error)).sum())
        bits = 1 << np.arange(len(self.costs))
        sets, counts = np.unique(per_task(bits.astype(float)).astype(int), return_counts=True)
        return int(counts @ [not self.constraint.holds(self.qualities[one & bits > 0], self.max_error) for one in sets])

    def _bounds(self, policy: Ccb, tasks: int, risk: float) -> dict[str, float]:
        workers = len(self.costs)
        turns = workers if isinstance(policy, CcbNs) else 1  # it may learn of one worker at a time
        figures: dict[str, float] = {}
        if (delta := theory.separation(self.constraint, self.qualities, self.max_error)) is not None:
            figures["delta"] = delta
        if (gap := policy.margin or delta) and self.constraint.holds(self.qualities, self.max_error - policy.margin):
            precision = theory.precision(self.constraint, gap, workers)
            figures["exploration_bound"] = turns * theory.exploration_bound(precision, workers, risk)
            figures["printed_exploration_bound"] = turns * theory.printed_exploration_bound(precision, workers, risk)
        if delta:
            precision = theory.precision(self.constraint, delta, workers)
            figures["printed_lower_bound"] = theory.printed_lower_bound(precision, tasks)
        return figures
