"""The default router. After a pilot, each round refits the model, moves the price clock, and plans the open tasks."""

from dataclasses import replace

import numpy as np

from labelsure.errors import InputError
from labelsure.policies.adaptive import budget
from labelsure.policies.adaptive.decider import Decider
from labelsure.policies.adaptive.knowledge import Knowledge
from labelsure.policies.adaptive.pilot import can_gain, pilot
from labelsure.policies.adaptive.planner import Planner
from labelsure.policies.adaptive.price_clock import lower_prices
from labelsure.policies.adaptive.schedule import Schedule
from labelsure.policies.adaptive.settings import RouterSettings
from labelsure.policies.base import Ask, Decision, Policy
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
        if not view.round and (asks := pilot(view, self._knowledge.shuffled, self.settings, _rng(view))):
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


def _next_step(decider: Decider, schedule: Schedule) -> Decision:
    view = decider.planner.view
    if decider.over_budget and len(tasks := budget.much_repeated(view, decider.audit.plan.rate)):
        return Decision([Ask.expert(tasks)])
    # If a wave needs nothing bought there is nothing to learn from it either, so go straight to the end.
    at_the_end = replace(schedule, opened=view.tasks, may_release=True)
    return decider.decide(schedule) or decider.decide(at_the_end) or Decision()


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
