"""Exploration-separated policies: first learn with the expert, then give all the rest to one certified set."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, cast

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import Purpose
from labelsure.errors import InputError
from labelsure.job.target import percent
from labelsure.paper import Additive
from labelsure.policies.base import Ask, Decision
from labelsure.policies.paper.evidence import Evidence
from labelsure.policies.paper.learner import Learner, costs_of, explore
from labelsure.policies.paper.teams import staff, vote
from labelsure.policies.view import View

_PATIENCE = 4  # deadlines, after which a pool with no certified set is called undecided


class WorkerBounds(NamedTuple):
    """The workers as one step sees them. Those who cannot be asked have bounds of 0."""

    costs: Floats
    lower: Floats
    upper: Floats
    max_error: float


@dataclass(kw_only=True)
class Separated(Learner):
    """A set is certified when the constraint holds at its members' lower bounds.

    `deadline` is the number of tasks after which any certified set will do; by default 2 * tasks ** (2/3).
    """

    additive: ClassVar[bool] = True  # whether the policy needs a constraint that is a knapsack
    deadline: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.deadline is not None and not self.deadline >= 1:
            raise InputError(f"deadline must be a number of tasks, 1 or more, not {self.deadline}.")
        if self.additive and not isinstance(self.constraint, Additive):
            raise InputError(
                f"The policy '{self.name}' needs a constraint that adds up weights, such as the Chernoff one. "
                f"Only 'ccb-s', with posted prices, takes {type(self.constraint).__name__}."
            )

    def decide(self, view: View) -> Decision:
        evidence, tasks = self._position(view)
        max_error, usable = view.target.max_error, self._usable(view)
        if (view.answers.purpose == Purpose.ROUTING.value).any():  # exploring resumes only if too many have left
            answered = np.bincount(view.answers.worker[evidence.unchecked], minlength=view.workers) > 0
            if self.constraint.holds(evidence.lower[usable | answered], max_error):
                return self._exploit(view, evidence, tasks, None)

        bounds = WorkerBounds(costs_of(view), evidence.lower * usable, evidence.upper * usable, max_error)
        found = f"after {evidence.explored:,} tasks, the available workers"
        if not self.constraint.holds(bounds.upper, max_error):
            return Decision(
                remark=f"Infeasible: {found} together are known to miss an error of {percent(max_error)} by this "
                "policy's bound, so the rest went to the expert."
            )
        deadline = self._deadline(view)
        certified = self.constraint.holds(bounds.lower, max_error)
        if certified and (team := self._final_team(view, bounds, evidence.explored / deadline)) is not None:
            return self._exploit(view, evidence, tasks, team)
        if evidence.explored >= _PATIENCE * deadline:
            return Decision(
                remark=f"Undecided: {found} are neither known to reach an error of {percent(max_error)} nor to miss "
                "it, so the rest went to the expert."
            )

        team, size = self._explorers(view, bounds, evidence)
        end = deadline if evidence.explored < deadline else _PATIENCE * deadline
        size = math.ceil(min(size, end - evidence.explored))
        remark = "Undecided: the tasks ran out before a set of workers was settled on, so the expert labelled them."
        # A limited worker may be the only one for some tasks, so none is passed over.
        asks = explore(view, evidence, tasks[:size], team | ~view.reach.unlimited)
        return Decision(asks, remark=remark if size >= len(tasks) else None)

    @abstractmethod
    def _final_team(self, view: View, bounds: WorkerBounds, elapsed: float) -> Flags | None:
        """The set to exploit, or None to explore on. The whole pool is certified, and `elapsed` is in deadlines."""

    def _explorers(self, view: View, bounds: WorkerBounds, evidence: Evidence) -> tuple[Flags, int]:
        """Who gets the next exploration tasks, and how many. The number reads no price, so no bid moves a test."""
        return view.available, self._batch(view, evidence.explored)

    def _usable(self, view: View) -> Flags:
        return view.available

    def _deadline(self, view: View) -> float:
        return self.deadline or usual_deadline(view)

    def _exploit(self, view: View, evidence: Evidence, tasks: Ints, team: Flags | None) -> Decision:
        """Where the team cannot take a task, or the work has begun, make up a certified set at the least cost."""
        costs, max_error = self._costs_to_come(view), view.target.max_error

        def choose(able: Flags, answered: Flags) -> Flags | None:
            if team is not None and able[team].all():
                return team
            if self.constraint.holds(evidence.lower[answered], max_error):
                return answered
            return self.constraint.cheapest(costs * ~answered, evidence.lower * able, max_error, self.solver)

        staffing = staff(view, np.sort(tasks), evidence.unchecked, choose)
        if len(staffing.teamless) == len(tasks):
            return Decision(
                remark=f"Undecided: for {len(tasks):,} tasks, those who can take them are not known to reach an error "
                f"of {percent(max_error)}, so they went to the expert."
            )
        release, tied = vote(view, staffing.complete, evidence.unchecked, self.constraint.votes(evidence.lower))
        return Decision([Ask(staffing.tasks, staffing.workers, Purpose.ROUTING), Ask.expert(tied)], release)

    def _costs_to_come(self, view: View) -> Floats:
        return costs_of(view)

    @property
    def _knapsack(self) -> Additive:
        """For a policy that is `additive`."""
        return cast(Additive, self.constraint)


def usual_deadline(view: View) -> int:
    """Intervals narrow as the root of the tasks explored, so this power balances their price against a dearer set."""
    return math.ceil(2 * math.pow(view.tasks, 2 / 3))
