"""One round: what an error is worth now, and the answers, lessons and releases that follow from it."""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT, Purpose
from labelsure.models.difficulty import Guesses
from labelsure.policies.adaptive import moves
from labelsure.policies.adaptive.allowance import Menu
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.lessons import lessons
from labelsure.policies.adaptive.lookahead import LEAVE
from labelsure.policies.adaptive.pace import Pace, pilot_size
from labelsure.policies.adaptive.planner import Planner
from labelsure.policies.adaptive.recall import RecallGuard
from labelsure.policies.base import Ask, Decision, Outlook, Release

_SMALLEST_STRIDE = 0.4  # in strikes
_FREE_DISPUTES = 0.6  # the share that is sent early, of the tasks that the expert would get in the end anyway
_MOST_DISPUTES = 0.7  # of those in one round, in pilots
_PAID_DISPUTES = 0.05  # sent besides, in pilots
_DISPUTES_UNTIL = 0.8  # of the tasks
_RECHECK = 0.3  # of the expert's labels so far: the step in which they get tasks that are held back


class Round:
    def __init__(self, planner: Planner, shuffled: Ints, rng: np.random.Generator) -> None:
        self.planner, self.view, self._shuffled, self._rng = planner, planner.view, shuffled, rng
        view = planner.view
        self.undecided = shuffled[view.undecided[shuffled]]
        plan = AuditRates(view)
        self._guard = RecallGuard(view, planner.model, shuffled, plan)
        if not planner.model.index.folded:  # else a slot stands for many labels, and only releases are held back
            planner.surcharges = self._guard.surcharges(planner.error_price)
        self._menu = Menu.of(planner, self.undecided, plan, rng)
        self._errors_seen = len(planner.model.index.checked) * view.target.max_error
        self._plan = plan if view.plan else self._menu.choose_plan(view, self._errors_seen)
        self._strikes = self._plan.strikes_left
        self.prospect = self._menu.prospect(self._plan.rate, self._strikes)

    @property
    def error_weight(self) -> float:
        """What a unit of error rate in a first worker costs a task, if all cost beyond the audit is due to errors."""
        view, rate, prospect = self.view, self._plan.rate, self.prospect
        cost = (prospect.cost + prospect.error_price * self._strikes / rate) / len(self.undecided)
        accuracies = self.planner.accuracies[view.available] if view.available.any() else 0
        best = np.quantile(accuracies, 1 if len(self.planner.unlimited) else 0.8)
        return float(np.clip(cost - rate * view.expert_price, 0, view.expert_price) / (1 - best))

    def outlook(self) -> Outlook:
        return self._menu.outlook(self._plan.rate, self._strikes, self._errors_seen)

    def decide(self, pace: Pace) -> Decision | None:
        """None if nothing is to be done at this pace."""
        planner, view, index = self.planner, self.view, self.planner.model.index
        seen, unseen = np.split(self._shuffled, [pace.front])
        tasks = self.undecided[: np.count_nonzero(view.undecided[seen])] if len(unseen) else self.undecided
        examples, kinds, sizes = planner.alike(tasks)
        optimism = planner.model.optimism
        prices = optimism * self.prospect.error_price * moves.price_band(pace, view.tasks)
        plans = planner.plan(examples, sizes, prices, self._plan)
        fresh = index.votes[examples] == 0
        room = max(pace.stride * self._strikes, _SMALLEST_STRIDE) / self._plan.rate / optimism

        if len(unseen):
            room = min(room, self._strikes / self._plan.rate * len(tasks) / len(self.undecided))  # their fair share
            hopeful = pace.front < (1 - self.prospect.left / len(self.undecided)) * view.tasks
            move = moves.while_waves_grow(plans, fresh, hopeful, self.prospect.error_price / view.expert_price)
        else:
            move = moves.at_the_end(plans, fresh, sizes, pace, room)
        bought = np.flatnonzero(move.workers[kinds] >= 0)[: move.most]
        hopeless = (plans.actions[:, moves.EXPECTED] == LEAVE) & ~fresh & ~move.release
        disputed = self._disputes((plans.risk * hopeless)[kinds], pace)
        asks = [
            Ask(tasks[bought], move.workers[kinds[bought]], Purpose.ROUTING),
            Ask.expert(tasks[disputed], Purpose.LEARNING),
        ]
        if len(unseen) and view.available.any():
            asks.append(_without(lessons(planner, seen, unseen, self.error_weight, pace.learning, self._rng), asks[0]))

        ready = moves.safest(plans.risk * plans.exposure, move.release & plans.supported & pace.may_release, kinds)
        labels, risks = index.labels(tasks[ready], plans.slot[kinds[ready]]), plans.risk[kinds[ready]]
        admitted = self._guard.admits(tasks[ready], Guesses(labels, risks, plans.agreement[kinds[ready]]))
        risks = risks * plans.exposure[kinds[ready]]
        safe = np.flatnonzero(admitted)
        safe = safe[: None if move.rest else 1 + np.searchsorted(risks[safe].cumsum(), room)][: pace.most_releases]
        if not len(unseen) and not pace.last_call and not len(bought) and len(safe) == admitted.sum():
            held_back = ~fresh[kinds]
            held_back[ready[safe]] = held_back[disputed] = False
            if move.release.all() or not admitted.all():
                asks.append(Ask.expert(self._recheck(tasks[held_back], pace)))
        if not any(len(ask.tasks) for ask in asks) and (len(unseen) or not len(safe)):
            return None
        return Decision(asks, Release(tasks[ready[safe]], labels[safe], self._plan.plan.strikes))

    def _recheck(self, held_back: Ints, pace: Pace) -> Ints:
        """These have answers, and yet cannot be released. The expert's labels on some may show that the rest can."""
        step = max(pilot_size(self.view), int(_RECHECK * len(self.planner.model.index.checked)))
        step *= 3 if pace.hurried or pace.patient else 1
        return held_back[: step if len(held_back) > 1.5 * step else None]

    def _disputes(self, risks: Floats, pace: Pace) -> Ints:
        """Positions of the riskiest tasks. The expert would get most of them in the end, and now they still teach."""
        view, answers = self.view, self.view.answers
        if not pace.may_ask_expert or pace.front >= _DISPUTES_UNTIL * view.tasks:
            return np.empty(0, int)
        sent = np.count_nonzero((answers.worker == EXPERT) & (answers.purpose == Purpose.LEARNING))
        free = _FREE_DISPUTES * (self.prospect.left + sent) * pace.front / view.tasks - sent
        size = pilot_size(view) * (3 if view.slow_expert else 1)
        count = np.clip(free, 0, _MOST_DISPUTES * size) + _PAID_DISPUTES * size
        disputed = np.flatnonzero(risks)
        return disputed[np.argsort(-risks[disputed])[: int(count + self._rng.random())]]


def _without(ask: Ask, other: Ask) -> Ask:
    own, taken = (each.tasks.astype(np.int64) << 32 | each.workers for each in (ask, other))
    new = ~np.isin(own, taken[np.isin(other.tasks, ask.tasks)])
    return Ask(ask.tasks[new], ask.workers[new], ask.purpose)
