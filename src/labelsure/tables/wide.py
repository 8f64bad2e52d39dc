"""Answers with a column for each worker."""

from collections import Counter

import polars as pl
from polars.selectors import by_name

from labelsure.labels import spelling
from labelsure.tables.classes import GAPS
from labelsure.tables.headers import as_written
from labelsure.tables.table import LINE, Table, cell, listed

WIDE_HINT = ". If each worker has a column, pass --wide"


def lengthened(table: Table) -> Table:
    """One row for each filled cell. A task with none keeps a row, as a skip."""
    task = table.need("task")
    others = [name for name in table.columns if name != task]
    workers = [name for name in others if name not in (table.find("truth"), "index", "Unnamed: 0")]
    if not table.options.wide and len(table.frame):
        workers = _workers(table, workers)
    if not workers:
        raise table.lacks("worker")
    if left := [name for name in others if name not in workers]:
        table.note(f"read a column for each worker, but left out {listed(left)}.")
    gaps = ["", *GAPS.difference(map(str, table.options.labels))]
    filled = {name: ~cell(name).is_in(gaps) for name in workers}

    def part(name: str, rows: pl.Expr, label: pl.Expr) -> pl.DataFrame:
        columns = {"task": by_name(task), "worker": pl.lit(as_written(name)), "label": label}
        return table.frame.lazy().filter(rows).select(LINE, **columns).collect()

    unanswered = part(workers[0], ~pl.any_horizontal(filled.values()), pl.lit(None))
    parts = [part(name, filled[name], by_name(name)) for name in workers]
    return table.holding(pl.concat([*parts, unanswered], how="vertical_relaxed"))


def _workers(table: Table, columns: list[str]) -> list[str]:
    """The columns that mostly use the labels of others. Texts, times and notes do not."""
    cells = {name: table.frame[name].drop_nulls().head(2000).cast(pl.String).unique() for name in columns}
    labels = {name: {spelling(text) for text in texts if text not in GAPS} - {""} for name, texts in cells.items()}
    users = Counter(label for own in labels.values() for label in own)
    shared = {name: sum(users[label] > 1 for label in own) for name, own in labels.items()}
    workers = [name for name, own in labels.items() if 2 * shared[name] >= len(own)]
    # Two columns of small numbers may as well be a worker and a label under unknown names, but then tasks repeat.
    tasks_repeat = table.frame[table.need("task")].n_unique() < 0.9 * len(table.frame)
    if tasks_repeat or sum(bool(labels[name]) for name in workers) < 2:
        raise table.lacks("worker", WIDE_HINT)
    return workers
