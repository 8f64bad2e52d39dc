"""What an audit plan means for the router, when a task may stand for several identical rows.

A task with more rows is audited more often, so its release costs more, and its error is more likely to be a strike.
Both grow by the same factor, the task's *exposure*. It is 1 for a task with the mean number of rows.
"""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.assurance.audit import Plan, audit_chances, usual_strikes
from labelsure.policies.view import View


class AuditRates:
    def __init__(self, view: View, strikes: int | None = None) -> None:
        """For the job's plan. Until that is fixed, for so many `strikes`, or else the usual number."""
        self._rows = view.weights
        mean = np.asarray(1 if view.weights is None else view.weights.mean())
        strikes = strikes or usual_strikes(int(view.allowed / mean))
        self.plan = view.plan or Plan.of(strikes, view.allowed, view.target.risk)
        self.strikes_left = self.plan.strikes - view.strikes
        self.rate = float(audit_chances(self.plan.rate, mean))  # for a task whose exposure is 1

    def exposures(self, tasks: Ints) -> Floats:
        if self._rows is None:
            return np.ones(len(tasks))
        return audit_chances(self.plan.rate, self._rows[tasks]) / self.rate

    @property
    def rows_per_exposure(self) -> float:
        """An exposure times this is about the task's rows, but never more than one audit stands for."""
        return self.rate / self.plan.rate
