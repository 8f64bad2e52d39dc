"""One round of the default router: refit, price an error, plan the tasks in play, and act."""

from dataclasses import replace

import numpy as np

from labelsure.arrays import Ints
from labelsure.audit import Plan, usual_strikes
from labelsure.codes import Purpose
from labelsure.models import DifficultyModel
from labelsure.policies.adaptive import moves
from labelsure.policies.adaptive.allowance import Menu, Prospect
from labelsure.policies.adaptive.haggling import haggle
from labelsure.policies.adaptive.lessons import lessons
from labelsure.policies.adaptive.lookahead import LEAVE
from labelsure.policies.adaptive.pace import Pace, pilot_size
from labelsure.policies.adaptive.planner import Planner, Plans
from labelsure.policies.base import Ask, Decision, Policy, Release
from labelsure.policies.sampling import random_workers
from labelsure.policies.view import View

_PILOT_ANSWERS = 6
_DISPUTES = 0.3  # the most tasks that a round sends to the expert to learn from, in pilots
_FREE_DISPUTES = 0.5  # of those that the expert would get in the end anyway
_PAID_DISPUTES = 0.05
_SMALLEST_STRIDE = 0.4  # in strikes
_DISPUTES_UNTIL = 0.5


class Adaptive(Policy):
    """Buys each answer only if it is expected to save more than it costs, and uses the whole allowance of errors."""

    name = "adaptive"

    def __init__(self) -> None:
        self._memory: _Memory | None = None

    def decide(self, view: View) -> Decision:
        if not _can_gain(view):
            return Decision()
        if self._memory is None or self._memory.job != (view.seed, view.workers):
            self._memory = _Memory(view)
        rng = np.random.default_rng([view.seed, view.round])
        if not view.round and (pilot := _pilot(view, self._memory.shuffled, rng)):
            return pilot
        return self._memory.decide(view, rng)


def _can_gain(view: View) -> bool:
    """Not if audits and the cheapest first answer would already cost nearly as much as the expert alone."""
    if view.round or not view.expert_price:
        return view.expert_price > 0
    cheapest = 0 if len(view.answers.task) else view.prices[view.available].min(initial=np.inf)
    audits = Plan.of(1, view.allowed, view.target.risk).rate
    return bool(audits + cheapest / view.expert_price + pilot_size(view) / view.tasks < 0.85)


def _pilot(view: View, shuffled: Ints, rng: np.random.Generator) -> Decision | None:
    """A few random tasks for the expert and for several workers each. The expert's held labels count toward it."""
    size = pilot_size(view)
    tasks = np.append(np.flatnonzero(view.expert_labels >= 0), shuffled[view.undecided[shuffled]][:size])[:size]
    cheap = view.available & (view.prices < view.expert_price)
    usual = view.prices[cheap].mean() if cheap.any() else 0
    count = round(_PILOT_ANSWERS) if usual * _PILOT_ANSWERS < view.expert_price else int(view.expert_price / usual)
    workers = Ask(
        *random_workers(replace(view, available=cheap), tasks, np.full(len(tasks), count), rng), Purpose.PILOT
    )
    expert = Ask.expert(tasks[view.undecided[tasks]], Purpose.PILOT)
    return Decision([expert, workers]) if len(expert.tasks) + len(workers.tasks) else None


class _Memory:
    """What is kept between rounds, only to save time."""

    def __init__(self, view: View) -> None:
        self.job = view.seed, view.workers
        rng = np.random.default_rng(view.seed)
        self.shuffled = rng.permutation(view.tasks).astype(np.int32)
        self._model = DifficultyModel(view.tasks, view.workers, view.labels)
        starts, limited = view.reach.by_task
        marks = np.append(np.uint64(0), rng.integers(2**63, size=view.workers, dtype=np.uint64)[limited].cumsum())
        self._reach = np.diff(marks[starts])
        self._error_price = 4 * view.expert_price
        self._haggled: tuple[int, float] | None = None

    def decide(self, view: View, rng: np.random.Generator) -> Decision:
        answers = view.answers
        self._model.learn(answers.task, answers.worker, answers.label, answers.confidence, self.shuffled)
        planner = Planner(view, self._model, self._reach, self._error_price)
        undecided = self.shuffled[view.undecided[self.shuffled]]
        pace = Pace.of(view)

        if self._haggled is not None and self._haggled[0] == view.round:
            call = haggle(planner, undecided, self._haggled[1], pace.front < 0.25 * view.tasks)
            if (view.bidders & view.available & (call.prices < view.prices) & (view.prices > view.wage_floor)).any():
                return Decision(call=call)

        plan = view.plan or Plan.of(usual_strikes(view.allowed), view.allowed, view.target.risk)
        menu = Menu.of(planner, undecided, plan.rate, rng)
        if view.plan is None:
            plan = menu.choose_plan(view)
        strikes = plan.strikes - view.strikes
        prospect = menu.prospect(plan.rate, strikes)
        self._error_price = prospect.error_price
        # What workers and their errors cost per task, which is what better workers could save.
        stake = (prospect.cost + prospect.error_price * strikes / plan.rate) / len(
            undecided
        ) - plan.rate * view.expert_price
        stake = min(max(stake, 0), view.expert_price)

        round_ = _Round(planner, self.shuffled, plan, prospect, stake, rng)
        decision = round_.decide(pace) or round_.decide(replace(pace, front=view.tasks, may_release=True)) or Decision()
        self._haggled = view.round, stake
        call = None
        if (view.bidders & view.available).any():
            call = haggle(planner, undecided, stake, pace.front < 0.25 * view.tasks)
        errors_seen = len(self._model.index.checked) * view.target.max_error
        return replace(decision, call=call, outlook=menu.outlook(plan.rate, strikes, errors_seen))


class _Round:
    def __init__(
        self, planner: Planner, shuffled: Ints, plan: Plan, prospect: Prospect, stake: float, rng: np.random.Generator
    ) -> None:
        self.planner, self.shuffled, self.plan, self.prospect, self.stake, self.rng = (
            planner,
            shuffled,
            plan,
            prospect,
            stake,
            rng,
        )

    def decide(self, pace: Pace) -> Decision | None:
        planner, view, plan, prospect = self.planner, self.planner.view, self.plan, self.prospect
        seen, unseen = np.split(self.shuffled, [pace.front])
        places = np.flatnonzero(view.undecided[seen])
        tasks = seen[places]
        examples, kinds, sizes = planner.alike(tasks)
        band = prospect.error_price * moves.price_band(pace, view.tasks)
        plans = Plans._make(column[kinds] for column in planner.plan(examples, sizes, band, plan.rate))
        fresh = planner.model.index.votes[tasks] == 0
        room = max(pace.stride * (plan.strikes - view.strikes), _SMALLEST_STRIDE) / plan.rate
        left = prospect.left / np.count_nonzero(view.undecided)

        if len(unseen):
            hopeful = places < (1 - left) * view.tasks
            move = moves.while_waves_grow(plans, fresh, hopeful, prospect.error_price / view.expert_price, room)
        else:
            move = moves.at_the_end(plans, fresh, pace, view.slow_expert and not pace.hurried, room)
        asks = [Ask(tasks[move.buy], move.workers, Purpose.ROUTING)]
        released = move.release if pace.may_release else move.release[:0]

        if len(unseen) and view.available.any():
            lesson = lessons(planner, seen, unseen, self.stake, pace.learning, self.rng)
            new = ~np.isin(
                lesson.tasks.astype(np.int64) * view.workers + lesson.workers,
                asks[0].tasks.astype(np.int64) * view.workers + asks[0].workers,
            )
            asks.append(Ask(lesson.tasks[new], lesson.workers[new], lesson.purpose))
        if len(unseen) and pace.may_ask_expert and pace.front < _DISPUTES_UNTIL * view.tasks:
            disputed = np.flatnonzero((plans.actions[:, 1] == LEAVE) & ~fresh)
            size = pilot_size(view) * (3 if view.slow_expert else 1)
            done = np.count_nonzero(view.answers.purpose[view.answers.worker < 0] == Purpose.LEARNING)
            count = min(_DISPUTES * size, max(_FREE_DISPUTES * left * pace.front - done, 0) + _PAID_DISPUTES * size)
            disputed = disputed[np.argsort(-plans.risk[disputed])[: int(count + self.rng.random())]]
            asks.append(Ask.expert(tasks[disputed], Purpose.LEARNING))
        if not any(len(ask.tasks) for ask in asks) and (len(unseen) or not len(released)):
            return None
        labels = planner.model.index.labels(tasks[released], plans.slot[released])
        return Decision(asks, Release(tasks[released], labels, plan.strikes))
