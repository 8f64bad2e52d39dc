"""Spending a budget that is too small for the job on the tasks that are cheapest to settle."""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import SKIPPED
from labelsure.job import money
from labelsure.policies.adaptive.actions import LOW, MIDDLE, in_order_of
from labelsure.policies.adaptive.lookahead import COST, ERRORS, LEAVE, LEFT, SURCHARGES
from labelsure.policies.adaptive.planner import Planner, Routes
from labelsure.policies.view import View


def affordable(planner: Planner, routes: Routes, prices: Floats, groups: Ints, sizes: Ints) -> Ints | None:
    """The positions of the tasks whose answers and audits the budget can pay for; None if it can pay for all.

    Tasks that cost least for each release come first, so no answer is bought with the money that an audit needs.
    What a route leaves to the expert is not counted, since that can wait until the end.
    """
    view, own = planner.view, np.arange(len(sizes))
    if view.budget_left == np.inf:
        return None
    columns = np.where(routes.actions[:, MIDDLE] == LEAVE, LOW, MIDDLE)  # routes that barely pay are taken too
    expected, routed = routes.expected[own, :, columns], routes.actions[own, columns] != LEAVE
    not_paid = prices[columns] * expected[:, ERRORS] + expected[:, SURCHARGES] + view.expert_price * expected[:, LEFT]
    costs = (expected[:, COST] - not_paid) * routed
    if sizes @ costs <= view.budget_left:
        return None
    order = in_order_of(costs / (routes.exposure * (1 - expected[:, LEFT]) + 1e-9), routed, groups)
    now = planner.settings.budget_step * view.budget_left
    return np.sort(order[: 1 + np.searchsorted(costs[groups[order]].cumsum(), now)])


def much_repeated(view: View, audit_rate: float) -> Ints:
    """The undecided tasks for which the expert costs less per row than audits alone do for others, most rows first."""
    if view.weights is None:
        return np.empty(0, int)
    tasks = np.flatnonzero(view.undecided & (view.weights * audit_rate >= 1))
    return tasks[np.argsort(-view.weights[tasks], kind="stable")]


def warning(view: View, low: float, high: float) -> str | None:
    """`low` and `high` are what is likely still to be spent."""
    if low <= view.budget_left:
        return None
    spent = money.to_float(money.total(view.answers.price[view.answers.label >= SKIPPED]))
    bill = " to ".join(money.show(spent + amount) for amount in sorted({low, high}))
    return (
        f"A budget of {money.show(spent + view.budget_left)} is unlikely to be enough: the bill for all tasks "
        f"is likely to be {bill}. The tasks that cost least are settled first."
    )
