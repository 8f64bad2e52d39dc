"""Choosing the audit's looks: which to plan before the first release, and which to take when the strikes run out.

A job that needs most of its allowance does best with one large look. Labels that may already be good enough do best
with a *sampling test*: many looks, from a very small one up, of which the job takes only as many as it needs.
"""

import numpy as np
from scipy.special import gammaincinv

from labelsure.arrays import Floats, Ints
from labelsure.assurance.risk import MOST_LOOKS, MOST_STRIKES
from labelsure.codes import SKIPPED
from labelsure.models.difficulty import Predictions
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.cost_curve import CostCurve
from labelsure.policies.adaptive.planner import Planner
from labelsure.policies.adaptive.schedule import Schedule
from labelsure.policies.adaptive.settings import RouterSettings
from labelsure.policies.base import Looks, Outlook
from labelsure.policies.view import View

# Sizes for the numerical work.
_SCALES = (np.arange(12) + 0.5) / 12  # quantiles of the factor by which the model's risks are off
_DRAWS = 400
_RELEASES = 1000


def choose_looks(planner: Planner, curve: CostCurve, class_sizes: Floats) -> Looks:
    """The cheaper of the two audits, given how little is known yet about the error rate."""
    view, settings = planner.view, planner.settings
    chosen = curve.choose_strikes()
    large = _large_look(chosen.plan.strikes, settings)
    # With only a text model, the final error rate cannot be foreseen. The test adapts to it, in many small rounds.
    learning = planner.text is not None and not view.available.any() and not view.slow_expert
    test = sampling_test(view, settings, class_sizes, learning=learning)
    if test is None or learning:
        return test or large
    checked = planner.predictor.judged(planner.model.index.checked)[-settings.recall_checked :]
    labels, risks, _ = planner.predictor.predict(checked, before_expert=True)
    safe = risks < settings.optimism_risk
    found, expected = (
        (labels != view.expert_labels[checked])[safe].sum(),
        risks[safe].sum() * planner.predictor.optimism,
    )
    scales = gammaincinv(found + settings.scale_weight, _SCALES) / (expected + settings.scale_weight)

    def cost(looks: Looks) -> float:
        audits = (AuditRates(view, looks, look) for look in range(len(looks.strikes)))
        return float(np.min([curve.mean_costs(audit, scales) for audit in audits], 0).mean())

    return test if cost(test) * settings.sampling_handicap < cost(large) else large


def sampling_test(
    view: View, settings: RouterSettings, class_sizes: Floats | Ints, *, learning: bool = False
) -> Looks | None:
    """None if no sheet is left for a second look, or if a class is so small that it could be lost unseen."""
    floor = view.target.class_floor
    if view.sheets_left < 3 or class_sizes.min() * (1 - floor) / floor < settings.sampling_class * view.allowed:
        return None
    growth, last = settings.learning_looks if learning else (settings.look_growth, settings.last_look)
    most = min(MOST_STRIKES, last * view.allowed / (1 if view.weights is None else view.weights.mean()))
    if most < growth:
        return None
    count = min(MOST_LOOKS, 1 + round(np.log(most) / np.log(growth)))
    strikes = np.unique(np.geomspace(1, most, count).round()).astype(int).tolist()
    return Looks(tuple(strikes), tuple(each**-settings.early_looks for each in strikes))


def _large_look(strikes: int, settings: RouterSettings) -> Looks:
    """With larger ones in reserve, in case its strikes run out early."""
    more = {round(strikes * factor) for factor in settings.reserve_looks}
    reserve = sorted(each for each in more if strikes < each <= MOST_STRIKES)
    return Looks((strikes, *reserve), (1.0, *[settings.reserve_risk] * len(reserve)))


class LookCosts:
    """What finishing would cost under the look in force and under each later one, in simulated runs."""

    def __init__(self, planner: Planner, curve: CostCurve, audit: AuditRates, rng: np.random.Generator) -> None:
        self._view, self._settings = view, settings = planner.view, planner.settings
        self._first, self._audits = audit.plan.current, [audit, *map(audit.at, audit.plan.later)]
        releases, undecided = view.releases, np.count_nonzero(view.undecided)
        answered = view.expert_labels[releases] >= SKIPPED
        struck = np.flatnonzero(answered & (view.expert_labels != view.frozen)[releases])
        found = len(struck)
        ends, errors = _errors_by_position(planner, audit, np.flatnonzero(~answered))
        scales = rng.gamma(found + settings.scale_weight, 1 / (errors[-1] * audit.rate + settings.scale_weight), _DRAWS)

        rates = np.array([each.rate for each in self._audits])[:, None]
        allowed = np.array([each.plan.strikes for each in self._audits])[:, None]
        strikes = found + rng.poisson(np.diff(rates, axis=0, prepend=audit.rate) * errors[-1] * scales).cumsum(0)
        self._strikes_left, out = allowed - strikes, strikes >= allowed
        # Where in the order the errors lie: as the model has it at first, and then as the audit finds them.
        spread = settings.scale_weight * errors / (errors[-1] or 1) + np.searchsorted(struck, ends)
        reach = np.interp(spread[-1] * allowed / (strikes + 0.5), spread, ends).clip(view.standing.final)
        reach[0] = view.standing.final
        capacities = rng.gamma(self._strikes_left.clip(1)) / rates / scales
        costs, left = np.array(
            [curve.finish(*each)[1:] for each in zip(self._audits, capacities, strict=True)]
        ).swapaxes(0, 1)
        left = np.where(out, undecided + (len(releases) - reach) * (1 - rates), left)
        audits = (rates - audit.rate) * len(releases)
        self._more_audits = audits[:, 0]
        self._costs = view.expert_price * audits + np.where(out, view.expert_price * left, costs)
        self._expert_tasks = audits + left + rates * (undecided - left).clip(0)
        self._short = out | (left > settings.few_purchases * undecided)  # so the expert gets a sheet of the rest

    def likeliest(self) -> AuditRates:
        """The look under which the job is likely to end, as it would stand now. The routes are planned for that one."""
        row = int(np.argmin(self._costs.mean(1) + np.where(self._strikes_left.mean(1) < 1, np.inf, 0)))
        audit = self._audits[row]
        return audit.with_strikes_left(float(self._strikes_left[row].mean())) if row else audit

    def next_look(self, schedule: Schedule) -> int | None:
        """The look to take now that the strikes have run out. None if the expert had better take the rest."""
        view, costs, best = self._view, self._costs, []
        sheet = self._settings.sheet_cost * view.expert_price * view.tasks**0.5 * view.slow_expert
        # The last sheet is for the rest, and tasks that are not released yet need a trip of their own.
        trips = min(schedule.trips_left, view.sheets_left - 1) - view.undecided.any()
        costs = costs + sheet * (self._short + (np.arange(len(costs)) > 0)[:, None])
        for row, (own, short) in enumerate(zip(costs, self._short, strict=True)):
            # If this look is not enough either, one later look may follow it.
            further = costs[row + 1 :] + sheet if row and trips > 1 else costs[:0]
            best.append(np.where(short, np.vstack([own, further]), own).mean(1).min())
        tiny = (self._more_audits > 0) & (self._more_audits < schedule.tiny_sheet)
        row = int(np.argmin(np.where(tiny, np.inf, best))) if trips > 0 else 0
        return self._first + (row if view.slow_expert else 1) if row else None  # a machine need skip none

    def outlook(self, look: int | None) -> Outlook:
        """If this look is taken next, or else none, and after that the best."""
        rows = slice(1) if look is None else slice(look - self._first, None)
        best = self._costs[rows].argmin(0), np.arange(_DRAWS)
        low, high = np.quantile(self._costs[rows][best], self._settings.forecast_quantiles)
        return Outlook(
            low, high, int(np.quantile(self._expert_tasks[rows][best], self._settings.forecast_quantiles[1]))
        )


def risks_of(predictions: Predictions, labels: Ints) -> Floats:
    """For labels that the model may not agree with."""
    return np.where(predictions.labels == labels, predictions.risks, 1 - predictions.risks)


def _errors_by_position(planner: Planner, audit: AuditRates, unchecked: Ints) -> tuple[Ints, Floats]:
    """Some positions in the order of release, and the errors that the model expects before each."""
    view = planner.view
    sample = unchecked[:: len(unchecked) // _RELEASES + 1]
    tasks, ends = view.releases[sample], np.append(0, sample + 1)
    ends[-1] = view.released * bool(len(sample))
    risks = risks_of(planner.predictor.predict(tasks), view.frozen[tasks])
    risks = risks * audit.exposures(tasks) * planner.predictor.optimism
    return ends, np.append(0, (risks * np.diff(ends)).cumsum())
