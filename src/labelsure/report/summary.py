"""A study's figures as tables of text, which the terminal and the page both show."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Ints
from labelsure.experiments.records import Series, Study, WorkerFigures
from labelsure.job import money
from labelsure.job.target import percent
from labelsure.report import glossary
from labelsure.tables import count

UNKNOWN = "-"


class TextTable(NamedTuple):
    """The first column names the rows, and the others hold figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    terms: Mapping[str, str] = {}  # the meanings of its words
    missed: Collection[tuple[int, int]] = ()  # the row and column of each cell that tells of a missed target


def study_title(study: Study) -> str:
    return f"{study.title}, at {_targets(study.series)} error"


def headline(study: Study) -> str:
    """The saving and whether the promise held, for the first policy that makes one, or else for the first of all."""
    policy = next(filter(assured, study.series), study.series[0]).policy
    own = [series for series in study.series if series.policy == policy]
    savings = [
        _against_expert(study, series) + (f" at the {_targets([series])} target" if len(own) > 1 else "")
        for series in own
    ]
    if all(part.startswith("saved") for part in savings):
        savings[1:] = [part.removeprefix("saved ") for part in savings[1:]]
    runs, missed = sum(len(series.runs) for series in own), sum(misses(study, series) for series in own)
    limit = f"at most {_targets(own)} wrong labels"
    if not all(map(assured, own)):
        verb, times = ("missed", missed) if missed else ("kept", runs)
        verdict = f"with no promise, and {verb} the target of {limit} in {_of(times, runs)}"
    elif missed == runs:
        verdict = f"but its promise of {limit} was broken in every run"
    else:
        verdict = f"and its promise of {limit} held in {_of(runs - missed, runs)}"
    opening = "Compared with the expert alone," if study.expert_alone else "The expert is free, so nothing is saved:"
    return f"{opening} {policy} {_joined(savings, 'and')}, {verdict}."


def assured(series: Series) -> bool:
    return all(run.assured for run in series.runs)


def misses(study: Study, series: Series) -> int:
    """How many runs had more wrong labels than the target allows."""
    return int((series.wrong > series.target.allowed(study.tasks)).sum())


def saving(cost: float, other: float) -> str:
    """Never rounded up to 100% unless the cost is nothing."""
    return f"{min(1 - cost / other, 0.999) if cost else 1:.1%}"


def _against_expert(study: Study, series: Series) -> str:
    cost, alone = float(series.costs.mean()), study.expert_alone
    if not alone:
        return f"cost {money.show(cost)}"
    if money.show(cost) == money.show(alone):
        return "saved nothing"
    return f"saved {saving(cost, alone)}" if cost < alone else f"cost {cost / alone - 1:,.1%} more"


def _of(some: int, runs: int) -> str:
    return "every run" if some == runs else f"{some:,} of {runs:,} runs"


def _targets(series: Sequence[Series]) -> str:
    return _joined(list(dict.fromkeys(percent(one.target.max_error) for one in series)), "or")


def _joined(parts: Sequence[str], word: str) -> str:
    return f" {word} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def names(study: Study) -> list[str]:
    """What to call each series."""
    several = len({series.target for series in study.series}) > 1
    return [f"{s.policy} at {percent(s.target.max_error)}" if several else s.policy for s in study.series]


def facts(study: Study) -> str:
    first = study.series[0]
    recorded = "" if study.all_answers is None else f", and every recorded answer {money.show(study.all_answers)}"
    return (
        f"{count(study.tasks, 'task')}, {study.labels:,} classes, {count(len(study.workers), 'worker')}. "
        f"The expert, whose labels count as right, would alone cost {money.show(study.expert_alone)}{recorded}. "
        f"A policy chooses whom to ask. Each had {count(len(first.runs), 'run')} of the whole job."
    )


def remarks(study: Study) -> list[str]:
    """What the policies found, such as an infeasible pool. Remarks with the same first word are shown once."""
    sentences = []
    for name, series in zip(names(study), study.series, strict=True):
        made = [run.remark for run in series.runs if run.remark]
        for kind in dict.fromkeys(remark.split()[0] for remark in made):
            alike = [remark for remark in made if remark.startswith(kind)]
            sentences.append(f"{name}, in {len(alike)} of {count(len(series.runs), 'run')}. {alike[0]}")
    return sentences


def outcomes(study: Study) -> TextTable:
    def row(series: Series) -> dict[str, str]:
        cost, runs, missed = float(series.costs.mean()), len(series.runs), misses(study, series)

        def saved(other: float) -> str:
            return saving(cost, other) if cost < other else "none"

        return {
            "Saving on the expert": saved(study.expert_alone),
            "Target kept": f"{runs - missed} of {runs}" + (f", missed {missed}" if missed else ""),
            "Cost": money.show(cost),
            "Error": f"{series.wrong.mean() / study.tasks:.2%}",
            "Assured": "yes" if assured(series) else "no",
            **({"Saving on all answers": saved(study.all_answers)} if study.all_answers else {}),
        }

    target = study.series[0].target
    table = _by_series("Cost and error", study, [row(series) for series in study.series])
    column = table.header.index("Target kept")
    return table._replace(
        note=f"Means over the runs. The target is the share of labels that may be wrong. A promise has "
        f"{percent(target.confidence)} confidence, so in the long run up to {percent(target.risk)} of runs may miss.",
        terms={**table.terms, **glossary.explain(series.policy for series in study.series)},
        missed=[(i, column) for i, series in enumerate(study.series) if misses(study, series)],
    )


def bill(study: Study) -> TextTable:
    def row(series: Series) -> dict[str, str]:
        parts = mean_by_name([run.bill for run in series.runs])
        return {words(part): money.show(cost) for part, cost in parts.items()}

    return _by_series("Where the money went", study, [row(series) for series in study.series])


def figures(study: Study) -> TextTable:
    """A row for each further figure that some run has."""
    means = [mean_by_name([run.figures for run in series.runs]) for series in study.series]
    rows = [
        [words(name), *(_number(own.get(name, np.nan)) for own in means)]
        for name in dict.fromkeys(name for own in means for name in own)
    ]
    return TextTable("Further figures", ["Mean", *names(study)], rows, terms=glossary.explain(row[0] for row in rows))


def workers(study: Study, most: int) -> list[TextTable]:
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


def _workers(study: Study, series: Series, name: str, most: int) -> TextTable:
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
    header = ["Worker", *(heading for heading, _, _ in columns)]
    return TextTable(title, header, rows, note, glossary.explain(header))


def _by_series(title: str, study: Study, cells: Sequence[Mapping[str, str]]) -> TextTable:
    header = list(dict.fromkeys(heading for own in cells for heading in own))
    rows = [[name, *(own.get(h, UNKNOWN) for h in header)] for name, own in zip(names(study), cells, strict=True)]
    return TextTable(title, ["Policy", *header], rows, terms=glossary.explain(header))


def _share(share: float) -> str:
    return f"{share:,.1%}"


def _number(value: float) -> str:
    if np.isnan(value):
        return UNKNOWN
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
