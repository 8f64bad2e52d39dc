"""The default router: after a pilot, each round refits the model, turns the clock, and plans the tasks in play."""

from dataclasses import replace

import numpy as np

from labelsure.models import DifficultyModel
from labelsure.policies.adaptive.haggling import haggle
from labelsure.policies.adaptive.pace import Pace
from labelsure.policies.adaptive.pilot import can_gain, pilot
from labelsure.policies.adaptive.planner import Planner
from labelsure.policies.adaptive.rounds import Round
from labelsure.policies.base import Decision, Policy
from labelsure.policies.view import View


class Adaptive(Policy):
    """Buys each answer only if it is expected to save more than it costs, and uses the whole allowance of errors."""

    name = "adaptive"

    def __init__(self) -> None:
        self._memory: _Memory | None = None

    def decide(self, view: View) -> Decision:
        if not can_gain(view):
            return Decision()
        if self._memory is None or not self._memory.fits(view):
            self._memory = _Memory(view)
        memory, answers = self._memory, view.answers
        rng = np.random.default_rng([view.seed, view.round])
        if not view.round and (asks := pilot(view, memory.shuffled, rng)):
            return Decision(asks)

        memory.model.learn(answers.task, answers.worker, answers.label, answers.confidence, memory.shuffled)
        this, pace = (
            Round(Planner(view, memory.model, memory.reach, memory.error_price), memory.shuffled, rng),
            Pace.of(view),
        )
        memory.error_price = this.prospect.error_price
        call = haggle(this, pace) if view.bidders.any() else None
        if call is not None and (view.available & (call.prices < view.prices)).any():
            return Decision(call=call)  # no use in planning at prices that are about to change
        # If a wave needs nothing bought there is nothing to learn from it either, so go straight to the end.
        decision = this.decide(pace) or this.decide(replace(pace, front=view.tasks, may_release=True)) or Decision()
        return replace(decision, call=call, outlook=this.outlook())


class _Memory:
    """What is kept between rounds, only to save time."""

    def __init__(self, view: View) -> None:
        rng = np.random.default_rng(view.seed)
        self._job = view.seed, view.tasks, view.labels, view.workers
        self.shuffled = rng.permutation(view.tasks).astype(np.int32)
        self.model = DifficultyModel(view.tasks, view.workers, view.labels)
        self.error_price = 4 * view.expert_price
        starts, limited = view.reach.by_task
        marks = rng.integers(2**63, size=view.workers, dtype=np.uint64)
        self.reach = np.diff(np.append(np.uint64(0), marks[limited].cumsum())[starts])
        if view.weights is not None:
            self.reach += view.weights.astype(np.uint64)

    def fits(self, view: View) -> bool:
        same_job = self._job == (view.seed, view.tasks, view.labels, view.workers)
        return same_job and len(view.answers.task) >= len(self.model.index)
