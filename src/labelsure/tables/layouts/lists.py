"""Answers that share a row with others: in lists within its cells, or in numbered columns."""

import re
from collections import defaultdict
from typing import Any

import polars as pl

from labelsure.tables.headers import known_names, plain
from labelsure.tables.nested import as_cell, parsed
from labelsure.tables.table import LINE, Table

_PLURALS = {
    "worker": ("workers", "workerids", "annotators", "annotatorids", "raters", "raterids", "users", "userids"),
    "label": ("labels", "answers", "annotations", "responses", "annotatorlabels", "votes"),
}


def unlisted(table: Table) -> Table:
    """A row for each answer. A table that has that already comes back as it is."""
    if not (table.named(table.options.worker_column) or table.usual("worker")):
        table = _from_numbered(_from_objects(table))
    plural = {
        role: next((name for name in table.columns if plain(name) in names and holds_lists(table, name)), None)
        for role, names in _PLURALS.items()
    }
    if all(plural.values()):
        table = table.assuming(**plural)
    if (worker := table.find("worker")) and (label := table.find("label")) and holds_lists(table, worker):
        confidence = table.find("confidence")
        return exploded(
            table, [worker, label, *([confidence] if confidence and holds_lists(table, confidence) else [])]
        )
    return table


def holds_lists(table: Table, column: str) -> bool:
    cells = table.frame[column].head(1000).cast(pl.String).replace("", None).drop_nulls()
    return len(cells) > 0 and isinstance(parsed(cells[0]), list)


def exploded(table: Table, columns: list[str]) -> Table:
    """A row for each place in these columns' lists."""
    lists = [
        pl.Series(
            name, [list(map(as_cell, _items(text))) for text in table.frame[name].cast(pl.String)], pl.List(pl.String)
        )
        for name in dict.fromkeys(columns)
    ]
    lengths = lists[0].list.len()
    for other in lists[1:]:
        problem = f"the lists under {columns[0]!r} and {other.name!r} differ in length. Give each answer its worker."
        table.refuse(other.list.len() != lengths, problem)
    table = table.holding(table.frame.with_columns(lists)).without(pl.lit(lengths) == 0, "task", "that nobody answered")
    return table.holding(table.frame.explode([column.name for column in lists]))


def _items(text: str | None) -> list[Any]:
    return value if isinstance(value := parsed(text), list) else [value] if value else []


def _from_objects(table: Table) -> Table:
    """From a column of lists such as [{"worker": "ana", "label": "cat"}, ...]."""
    roles = known_names(table.options)
    for column in (name for name in table.columns if holds_lists(table, name)):
        first = next((item for text in table.frame[column].head(1000) for item in _items(text)), None)
        if isinstance(first, dict) and "worker" in (inner := {roles.get(plain(key)) for key in first}):
            table = exploded(table, [column])
            objects = [item if isinstance(item := parsed(text), dict) else {} for text in table.frame[column]]
            keys = dict.fromkeys(key for item in objects for key in item if plain(key) != "id")  # the answer's own id
            outer = [name for name in table.columns if roles.get(plain(name)) in inner & {"label", "confidence"}]
            cells = (pl.Series(key, [as_cell(item.get(key)) for item in objects], pl.String) for key in keys)
            return table.holding(table.frame.drop(column, *outer).with_columns(cells))
    return table


def _from_numbered(table: Table) -> Table:
    """From pairs of columns such as worker_1 and label_1."""
    groups, roles = numbered(table, r"(?P<before>\D+?)[ _.]?(?P<number>\d+)(?P<after>)"), known_names(table.options)
    pairs = [group for group in groups if {"worker", "label"} <= {roles.get(plain(name)) for name in group}]
    if table.options.wide or not pairs:
        return table
    table = stacked(table, pairs)
    worker = table.need("worker")
    return table.holding(table.frame.filter(table.frame[worker].cast(pl.String).fill_null("") != "").sort(LINE))


def numbered(table: Table, pattern: str) -> list[dict[str, str]]:
    """For each number in the columns' names: those columns, by their names without it."""
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in table.columns:
        if match := re.fullmatch(pattern, name):
            groups[match["number"]][match["before"] + match["after"]] = name
    return list(groups.values())


def stacked(table: Table, groups: list[dict[str, str]]) -> Table:
    """A row for each row and group."""
    shared = table.frame.drop(name for group in groups for name in group.values())
    parts = [shared.with_columns(**{new: table.frame[old] for new, old in group.items()}) for group in groups]
    return table.holding(pl.concat(parts, how="diagonal_relaxed"))
