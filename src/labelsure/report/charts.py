"""The plots of a study. One for which it has no data is left out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from labelsure.arrays import Floats
from labelsure.experiments.records import STAGES, Series, Study
from labelsure.job.target import percent
from labelsure.report import glossary, plots, summary
from labelsure.report.plots import Points, Scale, by_group

_BARS = 10
_DOTS = 300  # of one series in a scatter plot: more would only make the page heavy


class Chart(NamedTuple):
    title: str
    caption: str
    svg: Markup
    terms: Mapping[str, str] = {}  # the meanings of its words


def of_study(study: Study) -> Iterator[Chart]:
    named = dict(zip(summary.names(study), study.series, strict=True))
    colours = by_group([series.policy for series in study.series])
    means = [float(series.costs.mean()) for series in study.series]
    log = 0 < 30 * min(means) < max(means)  # on a plain scale, the cheapest would look like nothing

    if len({series.target for series in study.series}) > 1:
        yield _cost_against_error(study)

    title = "Cost over time"
    costs = [_band(study, name, [run.cost_curve for run in series.runs]) for name, series in named.items()]
    alone = Points("expert alone", STAGES[1:] * study.tasks, STAGES[1:] * study.expert_alone)
    svg = plots.lines(
        title,
        _in_colours(costs, colours),
        Scale("Tasks settled"),
        Scale("Spent so far", log=log),
        reference=alone if study.expert_alone else None,
    )
    yield Chart(
        title, "The mean run, as tasks get their final label. The band spans the cheapest and the dearest.", svg
    )

    regrets = {n: [run.regret_curve for run in s.runs if run.regret_curve is not None] for n, s in named.items()}
    if any(regrets.values()):
        title = "Regret over time"
        bands = [_band(study, name, curves) for name, curves in regrets.items()]
        svg = plots.lines(title, _in_colours(bands, colours), Scale("Tasks settled"), Scale("Regret so far"))
        yield Chart(title, "Regret is the cost beyond that of the cheapest set of workers that meets the target.", svg)

    title = "Error against the target"
    errors = {name: series.wrong / study.tasks for name, series in named.items()}
    limits = [series.target.max_error for series in study.series]
    svg = plots.strips(title, errors, colours, Scale("Wrong labels", percent=True), limits=limits)
    yield Chart(title, "A dot for each run that kept the target, and a cross for each that missed it.", svg)

    title = "Spread of the bill"
    svg = plots.strips(title, {name: series.costs for name, series in named.items()}, colours, Scale("Cost", log=log))
    yield Chart(title, "A dot for each run.", svg)

    title = "Parts of the bill"
    bills = [summary.mean_by_name([run.bill for run in series.runs]) for series in study.series]
    parts = {
        summary.words(part): [bill.get(part, 0) / (mean or 1) for bill, mean in zip(bills, means, strict=True)]
        for part, cost in summary.mean_by_name(bills).items()
        if cost
    }
    svg = plots.bars(title, list(named), parts, Scale("Share of the mean cost", percent=True))
    yield Chart(title, "What each policy spent its money on.", svg, glossary.explain(parts))

    yield from _about_workers(study, named, colours)

    for sweep in study.sweeps:
        title = f"What other bids would have earned, under {sweep.policy}"
        truth = Points("true cost", [sweep.cost] * 2, [min(0, sweep.profits.min()), sweep.profits.max()])
        colour = colours[[series.policy for series in study.series].index(sweep.policy)]
        curve = Points(study.workers[sweep.worker], sweep.bids, sweep.profits, colour=colour)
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
    title, curves, targets = "Cost against error", [], []
    for policy in dict.fromkeys(series.policy for series in study.series):
        own = sorted((s for s in study.series if s.policy == policy), key=lambda series: series.target.max_error)
        costs = np.array([series.costs for series in own])
        errors = [series.wrong.mean() / study.tasks for series in own]
        curves.append(Points(policy, errors, costs.mean(axis=1), costs.min(axis=1), costs.max(axis=1)))
        targets += [percent(series.target.max_error) for series in own]
    svg = plots.named_dots(title, curves, targets, Scale("Wrong labels", percent=True), Scale("Cost"))
    return Chart(title, "Each dot is the mean of the runs at the target that it names. Its bar spans their costs.", svg)


def _about_workers(study: Study, named: Mapping[str, Series], colours: Sequence[str]) -> Iterator[Chart]:
    pools = {name: summary.typical_workers(study, series) for name, series in named.items()}
    used = {name: summary.most_used(pool)[:_DOTS] for name, pool in pools.items()}
    groups = [Points(name, pool.true[used[name]], pool.estimated[used[name]]) for name, pool in pools.items()]
    if len(known := np.concatenate([np.asarray(group.x)[np.isfinite(group.x)] for group in groups])):
        title, ends = "Estimated against true accuracy", [known.min(), known.max()]
        scales = Scale("True accuracy", percent=True), Scale("Estimated accuracy", percent=True)
        svg = plots.scatter(title, _in_colours(groups, colours), *scales, reference=Points("exact", ends, ends))
        terms = glossary.explain(scale.title for scale in scales)
        yield Chart(title, f"A dot for each worker used, up to {_DOTS}.", svg, terms)

    if any(np.isfinite(pool.bid).any() for pool in pools.values()):
        title = "Profit against bid"
        groups = [Points(name, pool.bid[:_DOTS], pool.profit[:_DOTS]) for name, pool in pools.items()]
        svg = plots.scatter(title, _in_colours(groups, colours), Scale("Bid"), Scale("Profit"))
        caption = f"A dot for each bidder, up to {_DOTS}. Each bids their true cost."
        yield Chart(title, caption, svg, glossary.explain(["Bid", "Profit"]))


def _in_colours(groups: Sequence[Points], colours: Sequence[str]) -> list[Points]:
    return [group._replace(colour=colour) for group, colour in zip(groups, colours, strict=True)]


def _band(study: Study, name: str, curves: Sequence[Floats]) -> Points:
    if not curves:
        return Points("", [], [])
    runs = np.array(curves)[:, 1:]  # a logarithmic scale has no place for the 0 at the start
    return Points(name, STAGES[1:] * study.tasks, runs.mean(axis=0), runs.min(axis=0), runs.max(axis=0))
