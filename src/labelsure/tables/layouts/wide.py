"""Answers with a column for each worker."""

import re
from collections import Counter

import numpy as np
import polars as pl
from polars.selectors import by_name

from labelsure.errors import InputError
from labelsure.job.labels import spelling
from labelsure.tables.cleaning.classes import GAPS, word_counts
from labelsure.tables.headers import as_written, words
from labelsure.tables.table import LINE, Table, cell, headers

WIDE_HINT = ". If each worker has a column, pass --wide"

# Words in the name of a column that sums up the workers' answers, or is about the task. It may use their labels.
_NOT_A_WORKER = re.compile(
    "gold(en)?|(ground)?truth|true|correct|expected|reference|target|final|adjudicated|resolved"
    "|maj(ority)?|plurality|consensus|agg(regated?)?|mean|avg|average|median|mode|std|variance|entropy"
    "|counts?|cnt|votes|totals?|sum|num|pct|percent|(dis)?agree(ment|d)?|unanimous|conf(idence)?|prob(ability)?"
    "|time|seconds|duration|date|text|comments?|notes?|reason|rationale|explanation|split|fold|batch"
)
_SAMPLE = 2000  # rows


def unpivoted(table: Table) -> Table:
    """One row for each filled cell. A task with none keeps a row, as a skip."""
    task = table.need("task")
    others = [name for name in table.columns if name != task]
    workers = [name for name in others if name not in (table.find("truth"), "label", "index", "Unnamed: 0")]
    if not table.options.wide and len(table.frame):
        workers = _workers(table, workers)
    if not workers:
        raise table.lacks("worker")
    if left := [name for name in others if name not in workers]:
        table.note(f"read a column for each worker, but left out {headers(left)}.")
    gaps = ["", *GAPS.difference(map(str, table.options.labels))]
    filled = {name: ~cell(name).is_in(gaps) for name in workers}

    def part(name: str, rows: pl.Expr, label: pl.Expr) -> pl.DataFrame:
        columns = {"task": by_name(task), "worker": pl.lit(as_written(name)), "label": label}
        return table.frame.lazy().filter(rows).select(LINE, **columns).collect()

    unanswered = part(workers[0], ~pl.any_horizontal(filled.values()), pl.lit(None))
    parts = [part(name, filled[name], by_name(name)) for name in workers]
    return table.holding(pl.concat([*parts, unanswered], how="vertical_relaxed"))


def _workers(table: Table, columns: list[str]) -> list[str]:
    """The columns that mostly use the labels of others. Texts, times and notes do not, and summaries are named so."""
    columns = [name for name in columns if not _is_summary(name, columns)]
    labels = {name: own for name in columns if (own := _labels(table.frame[name])) is not None}
    groups = [group for group in _sharing(labels) if len(group) > 1]
    # Two columns of small numbers may as well be a worker and a label under unknown names, but then tasks repeat.
    if not groups or table.frame[table.need("task")].n_unique() < 0.9 * len(table.frame):
        raise table.lacks("worker", WIDE_HINT)
    if len(groups) > 1:
        raise InputError(
            f"In {table.name}, the columns {headers(groups[0])} use other labels than {headers(groups[1])}, so they "
            "cannot all be workers. Leave out those that are not with --ignore-column, or pass --wide to take all."
        )
    _refuse_counts(table, groups[0])
    return [name for name, own in labels.items() if name in groups[0] or not own]


def _is_summary(name: str, columns: list[str]) -> bool:
    """A word that numbered columns share, as in final_1 and final_2, is part of the workers' names."""
    own = words(name)
    if own and own[-1].isdigit() and own[0] not in ("count", "votes", "n", "num"):
        family = [other for other in columns if words(other)[:-1] == own[:-1]]
        if 2 * len(family) > len(columns):
            return False
    return any(map(_NOT_A_WORKER.fullmatch, own)) or (
        len(own) > 1 and own[0] in ("n", "is", "has") and own[1].isalpha()
    )


def _labels(column: pl.Series) -> set[str] | None:
    """None for a column of prose."""
    cells = column.drop_nulls().head(_SAMPLE).cast(pl.String)
    texts = cells.unique()
    if len(texts) > max(3, 0.9 * len(cells)) and word_counts(texts).mean() >= 4:
        return None
    return {spelling(text) for text in texts if text not in GAPS} - {""}


def _sharing(column_to_labels: dict[str, set[str]]) -> list[list[str]]:
    """Groups of columns, in each of which a column has half of its labels or more from the others."""
    users = Counter(label for own in column_to_labels.values() for label in own)
    groups: list[tuple[list[str], set[str]]] = []
    for name, own in column_to_labels.items():
        if own and 2 * sum(users[label] > 1 for label in own) >= len(own):
            linked = [group for group in groups if not own.isdisjoint(group[1])]
            groups = [group for group in groups if own.isdisjoint(group[1])]
            groups.append(
                ([*(other for names, _ in linked for other in names), name], own.union(*(used for _, used in linked)))
            )
    return [names for names, _ in groups]


def _refuse_counts(table: Table, columns: list[str]) -> None:
    """Numbered classes look like counts of votes, but counts add up."""
    numbers = table.frame.head(_SAMPLE).select(cell(name).cast(pl.Float64, strict=False) for name in columns).to_numpy()
    numbers = numbers[~np.isnan(numbers).any(axis=1)]
    if len(np.unique(numbers, axis=0)) < 3 or len(numbers) < 5:
        return
    sums = numbers.sum(axis=1)
    if np.ptp(sums) <= 0.02 and numbers.min() >= 0:
        raise InputError(
            f"In {table.name}, the columns {headers(columns)} add up to {sums[0]:g} in every row, so they look like "
            "counts or shares of votes. Each worker's own answers are needed. If these are workers, pass --wide."
        )
    for name, column in zip(columns, numbers.T, strict=True):
        if len(columns) > 2 and len(np.unique(column)) > 2 and (2 * column == sums).all():
            raise InputError(
                f"In {table.name}, {name!r} is the sum of the other columns, so it is no worker. "
                "Leave it out with --ignore-column."
            )
