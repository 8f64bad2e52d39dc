"""What an audit plan means for the router, when a task may stand for several identical rows.

A task with more rows is audited more often, so its release costs more, and its error is more likely to be a strike.
Both grow by the same factor, the task's *exposure*. It is 1 for a task with the mean number of rows.
"""

from copy import copy
from dataclasses import replace

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.assurance.audit import audit_chances, usual_strikes
from labelsure.assurance.risk import plan_for
from labelsure.policies.base import Looks
from labelsure.policies.view import View


class AuditRates:
    def __init__(self, view: View, looks: Looks | None = None, look: int | None = None) -> None:
        """For the job's plan. Until that is fixed, for these `looks`, or else for one of the usual size."""
        self._view, self._rows = view, view.weights
        mean = np.asarray(1 if view.weights is None else view.weights.mean())
        self.looks = looks or Looks((usual_strikes(int(view.allowed / mean)),))
        plan = view.plan or plan_for(*self.looks, view.allowed, view.target.risk, view.weights is not None)
        self.plan = plan if look is None else replace(plan, current=look)
        self.strikes_left: float = self.plan.strikes - view.strikes
        self.rate = float(audit_chances(self.plan.rate, mean))  # for a task whose exposure is 1

    def at(self, look: int) -> "AuditRates":
        return AuditRates(self._view, self.looks, look)

    def with_strikes_left(self, count: float) -> "AuditRates":
        other = copy(self)
        other.strikes_left = count
        return other

    def exposures(self, tasks: Ints) -> Floats:
        if self._rows is None:
            return np.ones(len(tasks))
        return audit_chances(self.plan.rate, self._rows[tasks]) / self.rate

    @property
    def rows_per_exposure(self) -> float:
        """An exposure times this is about the task's rows, but never more than one audit stands for."""
        return self.rate / self.plan.rate
