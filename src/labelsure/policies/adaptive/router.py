"""The default router. After a pilot, each round refits the model, moves the price clock, and plans the open tasks."""

from dataclasses import replace

import numpy as np

from labelsure.codes import EXPERT
from labelsure.errors import InputError
from labelsure.policies.adaptive import budget
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.cost_curve import CostCurve
from labelsure.policies.adaptive.decider import Decider
from labelsure.policies.adaptive.knowledge import Knowledge
from labelsure.policies.adaptive.looks import LookCosts, risks_of, sampling_test
from labelsure.policies.adaptive.pilot import can_gain, pilot
from labelsure.policies.adaptive.planner import Planner
from labelsure.policies.adaptive.price_clock import lower_prices
from labelsure.policies.adaptive.schedule import Schedule
from labelsure.policies.adaptive.settings import RouterSettings
from labelsure.policies.base import Ask, Decision, Policy, Release
from labelsure.policies.view import View


class Adaptive(Policy):
    """Buys each answer only if it is expected to save more than it costs, and uses the whole allowance of errors.

    >>> policy = Adaptive(settings=RouterSettings(round_trips=6))  # for `label(..., policy=policy)`
    """

    name = "adaptive"
    reads_content = True

    def __init__(self, settings: RouterSettings | None = None) -> None:
        if not isinstance(settings, RouterSettings | None):
            raise InputError(
                f"settings must be a RouterSettings, like RouterSettings(round_trips=6), not {settings!r}."
            )
        self.settings = settings or RouterSettings()
        self._knowledge: Knowledge | None = None

    def decide(self, view: View) -> Decision:
        if not can_gain(view, self.settings):
            bill = view.expert_price * int(view.undecided.sum())
            return Decision(warning=budget.warning(view, bill, bill))
        if self._knowledge is None or not self._knowledge.is_about(view):
            self._knowledge = Knowledge(view, self.settings, self._knowledge)
        if view.standing.void_from is not None:
            return _after_last_strike(view, self._knowledge)
        if not view.round and (decision := _first_sheet(view, self._knowledge)):
            return decision
        if (
            not view.round
            and view.plan is None
            and (asks := pilot(view, self._knowledge.shuffled, self.settings, _rng(view)))
        ):
            return Decision(asks)

        decider, schedule = _decider(view, self._knowledge), Schedule.of(view, self.settings)
        call = None
        if view.bidders.any():
            call = lower_prices(decider.planner, decider.undecided, schedule.opened, decider.error_rate_cost)
            if (view.available & (call.prices < view.prices)).any():
                return Decision(call=call)  # no use in planning at prices that are about to change
        outlook = decider.outlook
        warning = budget.warning(view, outlook.low, outlook.high)
        return replace(_next_step(decider, schedule), call=call, outlook=outlook, warning=warning)


def _first_sheet(view: View, knowledge: Knowledge) -> Decision | None:
    """With one held label for each task and no worker to ask, a person's first sheet is a look, not a pilot."""
    if not view.slow_expert or view.plan or view.available.any():
        return None
    knowledge.update(view)
    tasks = knowledge.shuffled[view.undecided[knowledge.shuffled]]
    if (knowledge.model.index.votes[tasks] != 1).any():
        return None
    labels, risks, _ = knowledge.model.predict(tasks)
    rows = None if view.weights is None else view.weights[tasks]
    looks = sampling_test(view, knowledge.settings, np.bincount(labels, rows, view.labels))
    if knowledge.text and knowledge.text.informative:
        risks = risks_of(knowledge.text.predict(tasks), labels)
    order = np.argsort(risks, kind="stable")
    return looks and Decision(release=Release(tasks[order], labels[order], looks))


def _after_last_strike(view: View, knowledge: Knowledge) -> Decision:
    """Take a later look, or leave the rest to the expert."""
    knowledge.update(view)
    planner = Planner(
        view, knowledge, knowledge.error_price or knowledge.settings.first_error_price * view.expert_price
    )
    audit, rng = AuditRates(view), _rng(view)
    curve = CostCurve(planner, knowledge.shuffled[view.undecided[knowledge.shuffled]], audit, rng)
    costs = LookCosts(planner, curve, audit, rng)
    look = costs.next_look(Schedule.of(view, knowledge.settings))
    outlook = costs.outlook(look)
    return Decision(look=look, outlook=outlook, warning=budget.warning(view, outlook.low, outlook.high))


def _next_step(decider: Decider, schedule: Schedule) -> Decision:
    view = decider.planner.view
    if decider.over_budget and len(tasks := budget.much_repeated(view, decider.audit.plan.rate)):
        return Decision([Ask.expert(tasks)])
    # If a wave needs nothing bought there is nothing to learn from it either, so go straight to the end.
    at_the_end = replace(
        schedule, opened=view.tasks, may_release=True, trips_left=min(schedule.trips_left, view.sheets_left - 1)
    )
    decision = decider.decide(schedule) or decider.decide(at_the_end)
    if decision and view.plan and schedule.opened == view.tasks and decider.is_tiny(decision, schedule):
        decision = decider.decide(replace(at_the_end, trips_left=1))  # such sheets gain too little to go on with them
    return _with_few_left(view, decision or Decision(), schedule)


def _with_few_left(view: View, decision: Decision, schedule: Schedule) -> Decision:
    """If a release leaves only a few tasks undecided, they go on its sheet, and need no round trip of their own."""
    if not schedule.least_sheet or decision.release is None or not len(decision.release.tasks):
        return decision
    left = view.undecided.copy()
    for tasks in decision.release.tasks, *(ask.tasks for ask in decision.asks if (ask.workers == EXPERT).all()):
        left[tasks] = False
    few = left.sum() < schedule.tiny_sheet
    return replace(decision, asks=[*decision.asks, Ask.expert(np.flatnonzero(left))]) if few else decision


def _decider(view: View, knowledge: Knowledge) -> Decider:
    """The error price is a fixed point: each round starts from the last one's, and refines it."""

    def refined(error_price: float) -> Decider:
        return Decider(Planner(view, knowledge, error_price), knowledge, _rng(view))

    knowledge.update(view)
    price = knowledge.error_price or knowledge.settings.first_error_price * view.expert_price
    if knowledge.error_price is None and view.round > 1:  # a restart, so one more step stands for the earlier rounds
        price = refined(price).projection.error_price
    decider = refined(price)
    knowledge.error_price = decider.projection.error_price
    return decider


def _rng(view: View) -> np.random.Generator:
    return np.random.default_rng([view.seed, view.round])
