"""The cost of finishing, against the errors released. It gives the strikes, the price of an error and the forecast.

With k strikes left at the audit rate p, about Gamma(k) / p wrong labels can still be released: the audit's *capacity*.
The cost of finishing is convex in the capacity, and the price of an error is its expected slope.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammaincinv

from labelsure.arrays import Floats, Ints
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.lookahead import LEFT
from labelsure.policies.adaptive.planner import Planner
from labelsure.policies.base import Looks, Outlook

# Grids for the numerical work.
_SLOPES = np.append(0, 0.05 * 1.12 ** np.arange(72))  # in expert's labels
_QUANTILES = (np.arange(32) + 0.5) / 32  # of the capacity
_UNLUCKIEST_TENTH = slice(len(_QUANTILES) // 10)
_STRIKE_FACTORS = 1.3 ** np.arange(-6, 7)  # on the usual number


class Projection(NamedTuple):
    error_price: float
    cost: float
    left: float  # tasks for the expert, besides audits
    errors: float  # if they were released at the lowest price instead


class CostCurve:
    """Ways to finish the undecided tasks: the expert alone, then the best routes at each of several error prices."""

    def __init__(self, planner: Planner, tasks: Ints, audit: AuditRates, rng: np.random.Generator) -> None:
        self._view, self._settings = view, settings = planner.view, planner.settings
        self._errors_seen = len(planner.model.index.checked) * view.target.max_error
        if planner.text:
            self._errors_seen = max(self._errors_seen, planner.text.errors_seen)
        self._labels = len(planner.model.index.checked) if planner.text else None
        # Forecasts are wider while the model's risks rest on few errors.
        sampling_variance = 1 / (self._errors_seen + settings.forecast_weight)
        self._forecast_uncertainty = (settings.risk_uncertainty**2 + sampling_variance) ** 0.5
        examples, _, sizes = planner.grouped(tasks[:: len(tasks) // settings.curve_tasks + 1])
        count = settings.text_curve_groups if planner.text else settings.curve_groups
        if len(examples) > count:  # systematic sampling, in proportion to size
            kinds = planner.text.predict(examples).risks if planner.text else planner.model.index.votes[examples]
            order = np.lexsort((audit.exposures(examples), kinds))
            marks = (np.arange(count) + rng.random()) * sizes.sum() / count
            picks, sizes = np.unique(np.searchsorted(sizes[order].cumsum(), marks), return_counts=True)
            examples = examples[order[picks]]
        prices = settings.curve_first_price * settings.curve_price_growth ** np.arange(settings.curve_points)
        routes = planner.routes(examples, sizes, view.expert_price * prices, audit)
        counts = sizes * len(tasks) / max(1, sizes.sum())
        cost, errors, left, surcharges = np.tensordot(counts, routes.expected, 1)
        released = counts * routes.exposure @ (1 - routes.expected[:, LEFT])
        work = cost - surcharges - view.expert_price * (prices * errors + left + audit.rate * released)

        self._work = np.append(0, work)  # paid to workers
        self._errors = np.append(0, errors * planner.predictor.optimism)
        self._left = np.append(len(tasks), left)
        self._released = np.append(0, released)  # the sum of their exposures

    def projection(self, audit: AuditRates) -> Projection:
        """If only a lucky audit can keep the bill within the budget, errors are priced as if it will be that lucky."""
        settings = self._settings
        slopes, costs, left = self.finish(audit, _capacities(audit, settings.risk_uncertainty))
        price, within = slopes.mean() * settings.price_markup, costs <= self._view.budget_left
        if within.any() and not within.all():
            price = min(price, slopes[within.argmax()])
        price = max(price, settings.min_error_price * self._view.expert_price)
        return Projection(price, costs.mean(), left.mean(), self._errors.max())

    def choose_strikes(self) -> AuditRates:
        """Few strikes for an easy job, many for a hard one. The pilot is small, so stay near the usual number."""
        view, settings = self._view, self._settings
        usual = AuditRates(view)
        choices = [
            AuditRates(view, Looks((int(each),))) for each in np.unique(np.ceil(usual.strikes_left * _STRIKE_FACTORS))
        ]
        costs = np.array([self.finish(each, _capacities(each, settings.risk_uncertainty))[1] for each in choices])
        if self._labels is not None:  # what is left to the expert also improves the text model, so less is needed
            gain = settings.learning_gain * view.allowed / (self._labels + self.projection(usual).left + 1)
            audits = np.array([[each.rate] for each in choices]) * view.expert_price * self._released.max()
            costs = audits + (costs - audits) / (1 + gain)
        best = choices[int(np.argmin(costs.mean(1) + settings.risk_aversion * costs[:, _UNLUCKIEST_TENTH].mean(1)))]
        weight = self._errors_seen / (self._errors_seen + settings.strikes_weight)
        chosen = self._between(usual, best, weight)
        if view.budget_left == np.inf:
            return chosen

        # Move toward the likeliest to finish. If none is likely, the budget may well be raised, so change nothing.
        chances = np.array([self._chance_of_finishing(each) for each in choices])
        if chances.max() < settings.min_chance:
            return chosen
        weight = max(0, 1 - self._chance_of_finishing(chosen) / chances.max())
        return self._between(chosen, choices[chances.argmax()], weight)

    def mean_costs(self, audit: AuditRates, scales: Floats) -> Floats:
        """The expected cost of finishing, if the model's risks are too low by each of these factors."""
        capacities = np.outer(1 / scales, _capacities(audit, 0))
        return np.asarray(self.finish(audit, capacities.ravel())[1].reshape(capacities.shape).mean(1))

    def outlook(self, audit: AuditRates) -> Outlook:
        settings = self._settings
        capacities = _capacities(audit, self._forecast_uncertainty, np.array(settings.forecast_quantiles))
        _, costs, (left, _) = self.finish(audit, capacities)
        low, high = costs[::-1] * settings.forecast_margins
        order = np.argsort(self._left)
        audits = audit.rate * np.interp(left, self._left[order], self._released[order])
        return Outlook(low, min(high, self._view.expert_price * self._left[0] + self._work.max()), int(left + audits))

    def _between(self, start: AuditRates, end: AuditRates, weight: float) -> AuditRates:
        strikes = max(1, round(end.strikes_left**weight * start.strikes_left ** (1 - weight)))
        return AuditRates(self._view, Looks((strikes,)))

    def _chance_of_finishing(self, audit: AuditRates) -> float:
        costs = self.finish(audit, _capacities(audit, self._forecast_uncertainty))[1]
        return float(expit((self._view.budget_left / costs - 1) / self._settings.cost_uncertainty).mean())

    def finish(self, audit: AuditRates, capacities: Floats) -> Floats:
        """Three rows: the curve's slope, the cost and the tasks left to the expert, at each capacity."""
        costs = self._work + self._view.expert_price * (self._left + audit.rate * self._released)
        slopes = self._view.expert_price * _SLOPES
        # By Lagrangian duality, each slope gives a lower bound on the cost, and the highest bound is the cost.
        bounds = (costs + np.outer(slopes, self._errors)).min(1) - np.outer(capacities, slopes)
        order = np.argsort(self._errors)
        left = np.interp(capacities, self._errors[order], self._left[order])
        return np.array([slopes[bounds.argmax(1)], bounds.max(1), left])


def _capacities(audit: AuditRates, uncertainty: float, quantiles: Floats = _QUANTILES) -> Floats:
    """The model's relative error, `uncertainty`, widens the gamma distribution."""
    shape = 1 / (1 / audit.strikes_left + uncertainty**2)
    return np.asarray(gammaincinv(shape, quantiles) / shape * audit.strikes_left / audit.rate)
