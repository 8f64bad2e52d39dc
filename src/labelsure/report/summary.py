"""A study's figures as tables of text, which the terminal and the page both show."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from labelsure import money
from labelsure.arrays import Ints
from labelsure.experiments.records import Series, Study, WorkerFigures
from labelsure.tables.table import count
from labelsure.target import percent

UNKNOWN = "-"


class Table(NamedTuple):
    """The first column names the rows, and the others hold figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


def names(study: Study) -> list[str]:
    """What to call each series."""
    several = len({series.target for series in study.series}) > 1
    return [f"{s.policy} at {percent(s.target.max_error)}" if several else s.policy for s in study.series]


def facts(study: Study) -> str:
    first = study.series[0]
    recorded = "" if study.all_answers is None else f", and every recorded answer {money.show(study.all_answers)}"
    return (
        f"{count(study.tasks, 'task')}, {study.labels:,} classes, {count(len(study.workers), 'worker')}; "
        f"{count(len(first.runs), 'run')} each, at {percent(first.target.confidence)} confidence. "
        f"The expert alone would cost {money.show(study.expert_alone)}{recorded}."
    )


def remarks(study: Study) -> list[str]:
    """What the policies found, such as an infeasible pool. One run speaks for all whose remarks start alike."""
    sentences = []
    for name, series in zip(names(study), study.series, strict=True):
        made = [run.remark for run in series.runs if run.remark]
        for kind in dict.fromkeys(remark.split()[0] for remark in made):
            alike = [remark for remark in made if remark.startswith(kind)]
            sentences.append(f"{name}, in {len(alike)} of {count(len(series.runs), 'run')}. {alike[0]}")
    return sentences


def outcomes(study: Study) -> Table:
    others = {"Saving on the expert": study.expert_alone, "Saving on all answers": study.all_answers}

    def row(series: Series) -> dict[str, str]:
        cost = float(series.costs.mean())
        kept = int((series.wrong <= series.target.allowed(study.tasks)).sum())
        return {
            "Max error": percent(series.target.max_error),
            "Cost": money.show(cost),
            "Error": f"{series.wrong.mean() / study.tasks:.2%}",
            "Target kept": f"{kept} of {len(series.runs)}",
            "Assured": "yes" if all(run.assured for run in series.runs) else "no",
            **{
                heading: _share(1 - cost / other) if cost < other else "none"
                for heading, other in others.items()
                if other
            },
        }

    note = "Means over the runs. The cost includes the expert's labels."
    if study.all_answers is not None:
        note += " Buying all answers carries no promise."
    return _table("Cost and error", [(series.policy, row(series)) for series in study.series], note)


def bill(study: Study) -> Table:
    def row(series: Series) -> dict[str, str]:
        parts = mean_by_name([run.bill for run in series.runs])
        return {words(part): money.show(cost) for part, cost in parts.items()}

    return _table("Where the money went", list(zip(names(study), map(row, study.series), strict=True)))


def figures(study: Study) -> Table:
    """A row for each further figure that some run has."""
    means = [mean_by_name([run.figures for run in series.runs]) for series in study.series]
    rows = [
        [words(name), *(_number(own.get(name, np.nan)) for own in means)]
        for name in dict.fromkeys(name for own in means for name in own)
    ]
    return Table("Further figures", ["Mean", *names(study)], rows)


def workers(study: Study, most: int) -> list[Table]:
    """For each series, the workers who gave the most answers."""
    return [_workers(study, series, name, most) for name, series in zip(names(study), study.series, strict=True)]


def typical_workers(study: Study, series: Series) -> WorkerFigures:
    """The mean over the runs, or the first run if each had its own workers."""
    columns = np.array([astuple(run.workers) for run in series.runs[: None if study.same_workers else 1]], float)
    with np.errstate(invalid="ignore"):
        return WorkerFigures(*np.nansum(columns, axis=0) / (~np.isnan(columns)).sum(axis=0))


def most_used(pool: WorkerFigures) -> Ints:
    """The workers who gave any answer, from the most answers to the fewest."""
    return np.argsort(-pool.answers, kind="stable")[: np.count_nonzero(pool.answers)]


def mean_by_name(records: Sequence[Mapping[str, float]]) -> dict[str, float]:
    keys = dict.fromkeys(key for record in records for key in record)
    return {key: float(np.mean([record[key] for record in records if key in record])) for key in keys}


def words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _workers(study: Study, series: Series, name: str, most: int) -> Table:
    pool = typical_workers(study, series)
    used = most_used(pool)
    columns = [
        ("Answers", pool.answers, "{:,.0f}".format),
        ("Pay", pool.pay, money.show),
        ("Bid", pool.bid, money.show),
        ("Profit", pool.profit, money.show),
        ("Estimated accuracy", pool.estimated, _share),
        ("True accuracy", pool.true, _share),
    ]
    columns = [column for column in columns if not np.isnan(column[1][used[:most]]).all()]
    rows = [
        [
            study.workers[worker],
            *(UNKNOWN if np.isnan(of[worker]) else show(float(of[worker])) for _, of, show in columns),
        ]
        for worker in used[:most]
    ]
    expert = np.mean([run.expert_answers for run in series.runs[: None if study.same_workers else 1]])
    note = f"The expert labelled {count(round(expert), 'task')}."
    if len(rest := used[most:]):
        note += (
            f" {count(len(rest), 'more worker')} gave {count(round(pool.answers[rest].sum()), 'answer')} "
            f"for {money.show(float(pool.pay[rest].sum()))}."
        )
    title = f"Who was used by {name}" + ("" if study.same_workers else ", in the first run")
    return Table(title, ["Worker", *(heading for heading, _, _ in columns)], rows, note)


def _table(title: str, rows: Sequence[tuple[str, Mapping[str, str]]], note: str = "") -> Table:
    header = list(dict.fromkeys(heading for _, cells in rows for heading in cells))
    return Table(
        title, ["Policy", *header], [[name, *(row.get(h, UNKNOWN) for h in header)] for name, row in rows], note
    )


def _share(share: float) -> str:
    return f"{share:,.1%}"


def _number(value: float) -> str:
    if np.isnan(value):
        return UNKNOWN
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
