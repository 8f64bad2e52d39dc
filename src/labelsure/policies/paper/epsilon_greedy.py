"""The paper's baseline: explore now and then, and otherwise trust the estimates."""

from dataclasses import dataclass

import numpy as np

from labelsure.arrays import Flags
from labelsure.codes import Purpose
from labelsure.paper import Solver, greedy
from labelsure.policies.base import Ask, Decision
from labelsure.policies.paper.learner import Learner, costs_of, explore
from labelsure.policies.paper.teams import staff, vote
from labelsure.policies.view import View

_SURELY_EXPLORED = 100  # task t is explored with chance 100 / t


@dataclass(kw_only=True)
class EpsilonGreedy(Learner):
    """It has no promise of its own: a set that only looks good enough can break the constraint."""

    name = "epsilon-greedy"
    solver: Solver = greedy

    def decide(self, view: View) -> Decision:
        evidence, tasks = self._position(view)
        estimates, costs = evidence.right / np.maximum(evidence.answers, 1), costs_of(view)

        rows = evidence.unchecked
        routed = np.isin(tasks, view.answers.task[rows[view.answers.purpose[rows] == Purpose.ROUTING]])
        done = view.tasks - int((~routed).sum())
        batch = tasks[~routed][: max(_SURELY_EXPLORED - done, self._batch(view, done))]
        luck = np.random.default_rng([view.seed, done]).random(len(batch))
        exploring = luck * np.arange(done + 1, done + len(batch) + 1) < _SURELY_EXPLORED

        def choose(able: Flags, answered: Flags) -> Flags:
            team = self.constraint.cheapest(costs * ~answered, estimates * able, view.target.max_error, self.solver)
            return able if team is None else team

        staffing = staff(view, batch[~exploring], rows, choose)
        release, tied = vote(view, np.append(tasks[routed], staffing.complete), rows, self.constraint.votes(estimates))
        asks = explore(view, evidence, batch[exploring], view.available)
        return Decision([Ask.expert(tied), *asks, Ask(staffing.tasks, staffing.workers, Purpose.ROUTING)], release)
