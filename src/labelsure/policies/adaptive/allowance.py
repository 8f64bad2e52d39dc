"""Spending the allowance of errors: how many strikes to take, what an error is worth, and what the job will cost.

With k strikes left at audit rate p, the wrong labels that can still be released number about Gamma(k) / p. The cost of
finishing is convex in that number, and the price of an error is its expected slope.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv

from labelsure.arrays import Floats, Ints
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.lookahead import LEFT
from labelsure.policies.adaptive.planner import Planner
from labelsure.policies.base import Outlook
from labelsure.policies.view import View

_KINDS = 80  # of task, planned in full to stand for the rest
_MENU_PRICES = 0.8 * 1.9 ** np.arange(8)  # of an error, in expert's labels
_FINE_PRICES = np.append(0, 0.05 * 1.12 ** np.arange(72))
_QUANTILES = (np.arange(32) + 0.5) / 32
_DOUBT = 0.22  # the relative error of the model's risks
_AVERSION = 0.2  # the extra weight on the dearest tenth of runs
_ERRORS_FOR_FAITH = 30.0  # seen in the pilot, to move the strikes half way from the usual number
_HINDSIGHT = 1.12  # the curve assumes that luck is known in advance; without that, an error is worth more


class Prospect(NamedTuple):
    error_price: float
    cost: float
    left: float  # tasks for the expert, besides audits


class Menu(NamedTuple):
    """Ways to finish the undecided tasks, from the expert alone to the most careful use of workers."""

    work: Floats  # paid to workers
    errors: Floats
    left: Floats
    released: Floats  # the sum of their exposures
    expert_price: float

    @classmethod
    def of(cls, planner: Planner, tasks: Ints, audit: AuditRates, rng: np.random.Generator) -> "Menu":
        examples, _, sizes = planner.alike(tasks[:: len(tasks) // 4000 + 1])
        if len(examples) > _KINDS:  # an evenly spaced draw, by size
            order = np.lexsort((audit.exposures(examples), planner.model.index.votes[examples]))
            marks = (np.arange(_KINDS) + rng.random()) * sizes.sum() / _KINDS
            picks, sizes = np.unique(np.searchsorted(sizes[order].cumsum(), marks), return_counts=True)
            examples = examples[order[picks]]
        expert = planner.view.expert_price
        plans = planner.plan(examples, sizes, expert * _MENU_PRICES, audit)
        counts = sizes * len(tasks) / sizes.sum()
        cost, errors, left, surcharges = np.tensordot(counts, plans.expected, 1)
        released = counts * plans.exposure @ (1 - plans.expected[:, LEFT])
        work = cost - surcharges - expert * (_MENU_PRICES * errors + left + audit.rate * released)
        return cls(
            np.append(0, work),
            np.append(0, errors * planner.model.optimism),
            np.append(len(tasks), left),
            np.append(0, released),
            expert,
        )

    def prospect(self, audit_rate: float, strikes: int) -> Prospect:
        price, cost, left = self._finish(audit_rate, strikes, _DOUBT, _QUANTILES).mean(1)
        return Prospect(max(price * _HINDSIGHT, 1e-3 * self.expert_price), cost, left)

    def choose_plan(self, view: View, errors_seen: float) -> AuditRates:
        """Few strikes for an easy job, many for a hard one. The pilot is small, so go only part of the way."""
        usual = AuditRates(view).plan.strikes
        choices = np.unique(np.ceil(usual * 1.3 ** np.arange(-6, 7))).astype(int).tolist()
        plans = [AuditRates(view, strikes) for strikes in choices]
        costs = np.array([self._finish(plan.rate, plan.strikes_left, _DOUBT, _QUANTILES)[1] for plan in plans])
        best = plans[int(np.argmin(costs.mean(1) + _AVERSION * costs[:, :3].mean(1)))]
        faith = errors_seen / (errors_seen + _ERRORS_FOR_FAITH)
        strikes = best.strikes_left**faith * usual ** (1 - faith)
        return AuditRates(view, max(1, round(strikes)))

    def outlook(self, audit_rate: float, strikes: int, errors_seen: float) -> Outlook:
        """The model's risks are as sure as the number of errors that they rest on."""
        doubt = (_DOUBT**2 + 1 / (errors_seen + 3)) ** 0.5
        _, (high, low), (left, _) = self._finish(audit_rate, strikes, doubt, np.array([0.03, 0.97]))
        most = self.expert_price * self.left[0] + self.work.max()
        order = np.argsort(self.left)
        audits = audit_rate * np.interp(left, self.left[order], self.released[order])
        return Outlook(0.8 * low, min(1.15 * high, most), int(left + audits))

    def _finish(self, audit_rate: float, strikes: int, doubt: float, quantiles: Floats) -> Floats:
        """The error price, cost and tasks left, as rows, at these quantiles of the errors that can be released."""
        shape = 1 / (1 / strikes + doubt**2)
        room = gammaincinv(shape, quantiles) / shape * strikes / audit_rate
        costs = self.work + self.expert_price * (self.left + audit_rate * self.released)
        prices = self.expert_price * _FINE_PRICES
        bounds = (costs + np.outer(prices, self.errors)).min(1) - np.outer(room, prices)  # by duality
        order = np.argsort(self.errors)
        return np.array(
            [prices[bounds.argmax(1)], bounds.max(1), np.interp(room, self.errors[order], self.left[order])]
        )
