"""One round's decision: what an error is worth now, and the purchases and releases that follow from that."""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT, Purpose
from labelsure.models.difficulty import Predictions
from labelsure.policies.adaptive import actions, budget
from labelsure.policies.adaptive.active_learning import ActiveLearning
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.cost_curve import CostCurve
from labelsure.policies.adaptive.exploration import explore
from labelsure.policies.adaptive.knowledge import Knowledge
from labelsure.policies.adaptive.lookahead import LEAVE
from labelsure.policies.adaptive.looks import LookCosts, choose_looks
from labelsure.policies.adaptive.planner import Planner, Routes
from labelsure.policies.adaptive.recall import RecallGuard
from labelsure.policies.adaptive.schedule import Schedule, pilot_size
from labelsure.policies.base import Ask, Decision, Release


class Decider:
    def __init__(self, planner: Planner, knowledge: Knowledge, rng: np.random.Generator) -> None:
        shuffled = knowledge.shuffled
        self.planner, self._shuffled, self._rng = planner, shuffled, rng
        self._view, self._settings = view, _ = planner.view, planner.settings
        self.undecided = shuffled[view.undecided[shuffled]]
        audit = AuditRates(view)
        self._guard = RecallGuard(planner, shuffled, audit)
        if not planner.model.index.folded:  # else a slot stands for many labels, and the guard only stops releases
            planner.surcharges = self._guard.surcharges(planner.error_price)
        self._curve = CostCurve(planner, self.undecided, audit, rng)
        if view.plan is None:
            audit = AuditRates(view, choose_looks(planner, self._curve, self._guard.class_sizes))
        self._in_force = audit
        self.audit = LookCosts(planner, self._curve, audit, rng.spawn(1)[0]).likeliest()
        self.projection = self._curve.projection(self.audit)
        self.outlook = self._curve.outlook(self.audit)
        self._learning = knowledge.text and ActiveLearning(planner, knowledge.text, self.projection, self.audit)
        if self._learning:
            self.outlook = self._learning.outlook(self.outlook)
        self.over_budget = self.outlook.low > view.budget_left

    @property
    def error_rate_cost(self) -> float:
        """The cost per task of each unit of a first worker's error rate, if errors cause all costs but the audit's."""
        view, audit, projection = self._view, self.audit, self.projection
        cost = (projection.cost + projection.error_price * audit.strikes_left / audit.rate) / len(self.undecided)
        accuracies = self.planner.accuracies[view.available] if view.available.any() else 0
        best = np.quantile(accuracies, 1 if len(self.planner.unlimited) else self._settings.usable_quantile)
        return float(np.clip(cost - audit.rate * view.expert_price, 0, view.expert_price) / (1 - best))

    def decide(self, schedule: Schedule) -> Decision | None:
        """None if the schedule allows nothing useful."""
        planner, view, settings, audit = self.planner, self._view, self._settings, self.audit
        opened, later = np.split(self._shuffled, [schedule.opened])
        tasks = self.undecided[: np.count_nonzero(view.undecided[opened])] if len(later) else self.undecided
        examples, groups, sizes = planner.grouped(tasks)
        optimism, error_price = planner.predictor.optimism, self.projection.error_price
        prices = optimism * error_price * actions.price_band(schedule, view.tasks, settings)
        routes = planner.routes(examples, sizes, prices, audit)
        if (within := budget.affordable(planner, routes, prices, groups, sizes)) is not None:
            if len(later):  # the budget ends in this wave, so choose among all tasks instead
                return None
            kept, groups, sizes = np.unique(groups[within], return_inverse=True, return_counts=True)
            tasks, routes = tasks[within], Routes._make(column[kept] for column in routes)
        # The expected errors that this round may release.
        step = max(schedule.release_step * audit.strikes_left, settings.min_release_step) / audit.rate / optimism

        if len(later):
            step = min(step, audit.strikes_left / audit.rate * len(tasks) / len(self.undecided))  # their fair share
            workers_needed = schedule.opened < (1 - self.projection.left / len(self.undecided)) * view.tasks
            chosen = actions.while_waves_grow(routes, workers_needed, error_price / view.expert_price, settings)
        else:
            chosen = actions.at_the_end(routes, sizes, schedule, step, settings)
        bought = np.flatnonzero((chosen.workers >= 0)[groups])[: chosen.purchase_limit]
        left, releasable = routes.actions[:, actions.MIDDLE] == LEAVE, chosen.release & routes.supported
        asks = [Ask(tasks[bought], chosen.workers[groups[bought]], Purpose.ROUTING)]
        learning = self._learning if self._learning and self._learning.is_due(schedule) else None
        if learning:
            early = learning.batch(tasks, (chosen.workers >= 0)[groups], left[groups], schedule, self._rng)
            asks.append(Ask.expert(tasks[early]))
            if len(later) or len(bought) or len(early):
                releasable &= routes.weighted_risk < learning.risk_limit(schedule)
        else:
            early = self._disputes((routes.risk * (left & ~chosen.release & ~routes.unanswered))[groups], schedule)
            asks.append(Ask.expert(tasks[early], Purpose.LEARNING))
        if len(later) and view.available.any():
            tests = explore(planner, opened, later, self.error_rate_cost, schedule.exploration_growth, self._rng)
            asks.append(_without(tests, asks[0]))

        ready = actions.in_order_of(routes.weighted_risk, releasable & schedule.may_release, groups)
        ready = ready[~np.isin(ready, early)]
        releases = planner.predictions(tasks[ready], groups[ready], routes)
        admitted = self._guard.admits(tasks[ready], releases, schedule.last_round)
        safe = np.flatnonzero(admitted)
        if not chosen.release_all:
            count = 1 + int(np.searchsorted(routes.weighted_risk[groups[ready[safe]]].cumsum(), step))
            full = int(schedule.least_sheet / self._in_force.rate)
            safe = safe[: max(count, full)] if len(safe) > max(count, full) + full else safe
        safe = safe[: schedule.release_limit]

        busy = len(later) or len(bought) or (learning and len(early)) or len(safe) < admitted.sum()
        may_check = schedule.may_ask_expert and not schedule.last_round
        if not busy and may_check and (chosen.release.all() or not admitted.all()):
            held_back = ~routes.unanswered[groups] | bool(learning)
            held_back[ready[safe]] = held_back[early] = False
            asks.append(Ask.expert(self._recheck(tasks[held_back], schedule)))
        if not schedule.last_round:
            spot = self._guard.spot_checks(Predictions._make(column[safe] for column in releases), self._rng)
            asks.append(Ask.expert(tasks[ready[safe[spot]]], Purpose.LEARNING))
            safe = np.delete(safe, spot)
        if not any(len(ask.tasks) for ask in asks) and (len(later) or not len(safe)):
            return None
        # A look that is put off would need a round trip of its own.
        overdue = schedule.last_round and len(safe) and audit.plan != self._in_force.plan
        look = audit.plan.current if overdue else None
        risks = releases.risks[safe] if planner.text else None
        return Decision(asks, Release(tasks[ready[safe]], releases.labels[safe], audit.looks, risks), look=look)

    def is_tiny(self, decision: Decision, schedule: Schedule) -> bool:
        """Whether it asks nobody but the expert, and them for too little to be worth a round trip."""
        audits = self._in_force.rate * len(decision.release.tasks) if decision.release else 0
        only_expert = all((ask.workers == EXPERT).all() for ask in decision.asks)
        return only_expert and audits + sum(len(ask.tasks) for ask in decision.asks) < schedule.tiny_sheet

    def _recheck(self, held_back: Ints, schedule: Schedule) -> Ints:
        """These have a label that cannot be released. The expert's labels on some may show that the rest can."""
        settings = self._settings
        step = max(pilot_size(self._view, settings), int(settings.recheck_step * len(self.planner.model.index.checked)))
        step *= settings.slow_batch if schedule.slow_rounds or schedule.slow_releases else 1
        return held_back[: step if len(held_back) > settings.recheck_rest * step else None]

    def _disputes(self, risks: Floats, schedule: Schedule) -> Ints:
        """Positions of the riskiest tasks. The expert would get most of them in the end, and now they still teach."""
        view, settings, answers = self._view, self._settings, self._view.answers
        if not schedule.may_ask_expert or schedule.opened >= settings.disputes_until * view.tasks:
            return np.empty(0, int)
        sent = np.count_nonzero((answers.worker == EXPERT) & (answers.purpose == Purpose.LEARNING.value))
        free = settings.free_disputes * (self.projection.left + sent) * schedule.opened / view.tasks - sent
        size = pilot_size(view, settings) * (settings.slow_batch if view.slow_expert else 1)
        free *= not self.over_budget  # else the expert may never get them
        count = np.clip(free, 0, settings.max_free_disputes * size) + settings.paid_disputes * size
        sampling = self.audit.plan.looks[0].strikes == 1  # only a sampling test starts so small
        disputed = np.flatnonzero(risks > sampling * settings.dispute_above * view.target.max_error)
        return disputed[np.argsort(-risks[disputed])[: int(count + self._rng.random())]]


def _without(ask: Ask, other: Ask) -> Ask:
    shared = np.isin(other.tasks, ask.tasks)
    own = ask.tasks.astype(np.int64) << 32 | ask.workers
    new = ~np.isin(own, other.tasks[shared].astype(np.int64) << 32 | other.workers[shared])
    return Ask(ask.tasks[new], ask.workers[new], ask.purpose)
