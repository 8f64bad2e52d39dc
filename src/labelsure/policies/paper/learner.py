"""What the paper's policies share: they learn each worker's quality from tasks that the expert labels too."""

import math
from dataclasses import dataclass

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import Purpose
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.paper import Chernoff, Constraint, Solver, exact
from labelsure.policies.base import Ask, Policy
from labelsure.policies.paper.evidence import Evidence
from labelsure.policies.paper.teams import staff
from labelsure.policies.view import View


@dataclass(kw_only=True)
class Learner(Policy):
    """`risk` is the chance that any confidence bound ever fails; by default, 1 less the job's confidence."""

    constraint: Constraint = Chernoff()  # noqa: RUF009 - it holds no state
    solver: Solver = exact
    risk: float | None = None

    def __post_init__(self) -> None:
        if self.risk is not None and not 0 < self.risk < 1:
            raise InputError(f"risk must be above 0 and under 1, such as 0.05, not {self.risk}.")
        self._kept: tuple[Evidence, Ints] | None = None

    @property
    def monotone(self) -> bool:
        """Whether a higher price never wins a worker more tasks. Only then can any payment make honest bids best."""
        return False

    def check(self, view: View) -> None:
        if view.labels != 2:
            raise InputError(
                f"The policy '{self.name}' is for two classes, and this job has {view.labels}. Use 'adaptive'."
            )
        self.constraint.check(view.workers)
        self._check_bidders(view)
        self._kept = None

    def _check_bidders(self, view: View) -> None:
        if view.bidders.any():
            raise InputError(
                f"Under the policy '{self.name}' a higher bid can win more work, so no payment makes honest bids "
                "best. With bidders, use 'adaptive', 'ccb-s' or 'ccb-se'."
            )

    def _position(self, view: View) -> tuple[Evidence, Ints]:
        """What is known by now, and the undecided tasks in an order that is random but fixed."""
        if self._kept is None:
            order = np.random.default_rng(view.seed).permutation(view.tasks)
            self._kept = Evidence(view.tasks, self.risk or view.target.risk), order
        evidence, order = self._kept
        evidence.update(view)
        return evidence, order[view.undecided[order]]

    def _batch(self, view: View, done: int) -> int:
        """How many tasks to take next, after `done`. People get few rounds, and others close to a test per task."""
        return max(done, math.ceil(view.tasks ** (2 / 3) / 8)) if is_slow(view) else max(done // 8, 16)


def explore(view: View, evidence: Evidence, tasks: Ints, team: Flags) -> list[Ask]:
    """The expert comes first: if the budget runs out, workers' answers alone would neither teach nor settle."""
    staffing = staff(view, tasks, evidence.unchecked, lambda able, answered: team & able)
    return [Ask.expert(tasks, Purpose.PILOT), Ask(staffing.tasks, staffing.workers, Purpose.LEARNING)]


def costs_of(view: View) -> Floats:
    """Prices as the whole numbers that the solvers need."""
    return np.round(view.prices * money.UNIT)


def is_slow(view: View) -> bool:
    return view.slow_expert or bool(view.slow.any())
