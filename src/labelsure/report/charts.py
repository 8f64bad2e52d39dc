"""The plots of a study. One for which it has no data is left out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from labelsure.arrays import Floats
from labelsure.experiments.records import STAGES, Series, Study
from labelsure.report import plots, summary
from labelsure.report.plots import Points, Scale

_BARS = 10
_DOTS = 300  # of one series in a scatter plot: more would only make the page heavy


class Chart(NamedTuple):
    title: str
    caption: str
    svg: Markup


def of_study(study: Study) -> Iterator[Chart]:
    named = dict(zip(summary.names(study), study.series, strict=True))
    means = [float(series.costs.mean()) for series in study.series]
    log = 0 < 30 * min(means) < max(means)  # on a plain scale, the cheapest would look like nothing

    if len({series.target for series in study.series}) > 1:
        yield _cost_against_error(study)

    title = "Cost over time"
    costs = [_band(study, name, [run.cost_curve for run in series.runs]) for name, series in named.items()]
    alone = Points("expert alone", STAGES[1:] * study.tasks, STAGES[1:] * study.expert_alone)
    svg = plots.lines(
        title,
        costs,
        Scale("Tasks settled"),
        Scale("Spent so far", log=log),
        reference=alone if study.expert_alone else None,
    )
    yield Chart(title, "The mean run. The band spans the cheapest and the dearest.", svg)

    regrets = {n: [run.regret_curve for run in s.runs if run.regret_curve is not None] for n, s in named.items()}
    if any(regrets.values()):
        title = "Regret over time"
        bands = [_band(study, name, curves) for name, curves in regrets.items()]
        svg = plots.lines(title, bands, Scale("Tasks settled"), Scale("Regret so far"))
        yield Chart(title, "What was spent beyond the cheapest set of workers that meets the target.", svg)

    title = "Error against the target"
    errors = {name: series.wrong / study.tasks for name, series in named.items()}
    limits = [series.target.max_error for series in study.series]
    svg = plots.strips(title, errors, Scale("Wrong labels", percent=True), limits=limits)
    yield Chart(title, "A dot for each run. One beyond the limit missed the target.", svg)

    title = "Spread of the bill"
    svg = plots.strips(title, {name: series.costs for name, series in named.items()}, Scale("Cost", log=log))
    yield Chart(title, "A dot for each run.", svg)

    title = "Parts of the bill"
    bills = [summary.mean_by_name([run.bill for run in series.runs]) for series in study.series]
    parts = {
        summary.words(part): [bill.get(part, 0) / (mean or 1) for bill, mean in zip(bills, means, strict=True)]
        for part, cost in summary.mean_by_name(bills).items()
        if cost
    }
    svg = plots.bars(title, list(named), parts, Scale("Share of the mean cost", percent=True))
    yield Chart(title, "What each policy spent its money on.", svg)

    yield from _about_workers(study, named)

    for sweep in study.sweeps:
        title = f"What other bids would have earned, under {sweep.policy}"
        truth = Points("true cost", [sweep.cost] * 2, [min(0, sweep.profits.min()), sweep.profits.max()])
        curve = Points(study.workers[sweep.worker], sweep.bids, sweep.profits)
        svg = plots.lines(title, [curve], Scale("Bid"), Scale("Profit"), reference=truth, dots=True)
        caption = "The first run again, with only the busiest bidder's bid changed. Random pay is averaged."
        yield Chart(title, caption, svg)


def of_series(study: Study, series: Series) -> Iterator[Chart]:
    pool = summary.typical_workers(study, series)
    most = summary.most_used(pool)[:_BARS]
    names = [study.workers[worker] for worker in most]
    if not names:
        return
    title = "Answers bought"
    yield Chart(
        title, "From the workers used most.", plots.bars(title, names, {"": pool.answers[most]}, Scale("Answers"))
    )
    profit = np.nan_to_num(pool.profit[most])
    bidding = not np.isnan(pool.profit[most]).all()
    title = "Pay and profit" if bidding else "Pay"
    parts = {"Cost of the work": pool.pay[most] - profit, "Profit": profit} if bidding else {"": pool.pay[most]}
    yield Chart(title, "Of the same workers.", plots.bars(title, names, parts, Scale("Pay")))


def _cost_against_error(study: Study) -> Chart:
    title, curves = "Cost against error", []
    for policy in dict.fromkeys(series.policy for series in study.series):
        own = sorted((s for s in study.series if s.policy == policy), key=lambda series: series.target.max_error)
        costs = np.array([series.costs for series in own])
        errors = [series.wrong.mean() / study.tasks for series in own]
        curves.append(Points(policy, errors, costs.mean(axis=1), costs.min(axis=1), costs.max(axis=1)))
    svg = plots.lines(title, curves, Scale("Wrong labels", percent=True), Scale("Cost"), dots=True)
    return Chart(title, "A dot for each target, at the mean of its runs.", svg)


def _about_workers(study: Study, named: Mapping[str, Series]) -> Iterator[Chart]:
    pools = {name: summary.typical_workers(study, series) for name, series in named.items()}
    used = {name: summary.most_used(pool)[:_DOTS] for name, pool in pools.items()}
    groups = [Points(name, pool.true[used[name]], pool.estimated[used[name]]) for name, pool in pools.items()]
    if len(known := np.concatenate([np.asarray(group.x)[np.isfinite(group.x)] for group in groups])):
        title, ends = "Estimated against true accuracy", [known.min(), known.max()]
        scales = Scale("True accuracy", percent=True), Scale("Estimated accuracy", percent=True)
        svg = plots.scatter(title, groups, *scales, reference=Points("exact", ends, ends))
        yield Chart(title, f"A dot for each worker used, up to {_DOTS}, estimated from the answers bought.", svg)

    if any(np.isfinite(pool.bid).any() for pool in pools.values()):
        title = "Profit against bid"
        groups = [Points(name, pool.bid[:_DOTS], pool.profit[:_DOTS]) for name, pool in pools.items()]
        svg = plots.scatter(title, groups, Scale("Bid"), Scale("Profit"))
        yield Chart(title, f"A dot for each bidder, up to {_DOTS}. Each bids their true cost.", svg)


def _band(study: Study, name: str, curves: Sequence[Floats]) -> Points:
    if not curves:
        return Points("", [], [])  # it keeps its colour from the others
    runs = np.array(curves)[:, 1:]  # a logarithmic scale has no place for the 0 at the start
    return Points(name, STAGES[1:] * study.tasks, runs.mean(axis=0), runs.min(axis=0), runs.max(axis=0))
