"""Tables with one row for each task."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.cleaning.ids import check_ids
from labelsure.tables.formats import decoding
from labelsure.tables.formats.frames import read_index
from labelsure.tables.formats.reading import in_memory, read_table
from labelsure.tables.headers import ends_in_id, plain
from labelsure.tables.options import DEFAULTS, ReadOptions, Source
from labelsure.tables.table import LINE, Table


class Tasks(NamedTuple):
    ids: pl.Series
    frame: pl.DataFrame  # the table's own columns, and the ids as `task` unless one has that name. Empty cells are ""
    numbered: bool  # the ids are the rows' numbers, from 1
    notes: list[str]
    typed_ids: pl.Series  # integers if a table in memory held them so, or else the same as `ids`


def read_tasks(source: Source, options: ReadOptions = DEFAULTS) -> pl.DataFrame:
    """A `task` column of distinct ids, then the table's other columns under their own names. Empty cells are ""."""
    table = read_table(source, options).as_text()
    column = table.need("task")
    others = [name for name in table.columns if name != "task" and (name != column or plain(name) != "task")]
    return pl.DataFrame([_ids(table, table.frame[column]), *(table.frame[name] for name in others)]).fill_null("")


def read_tasks_to_show(source: Source, options: ReadOptions, encodings: Sequence[str] = decoding.UNICODE) -> Tasks:
    """A table with any column of ids, or none. Workers are paid to read its text, so no code page is guessed.

    A table in memory keeps all its rows, in order. Unless the options name its ids, they come from the first of these
    that has a good id for each row: a column with a name for ids, a pandas index, or the rows' numbers.
    """
    typed = read_table(source, options, encodings)
    table = typed.as_text()
    column = table.need("task") if options.task_column else _id_column(table)
    ids = None if column is None else typed.frame[column]
    if in_memory(source) and not options.task_column and not _are_ids(ids, table):
        index = read_index(source)
        column, ids = None, index if _are_ids(index, table) else None
    if ids is None:
        table.note("found no column of ids, so the tasks are numbered from 1. Keep the rows in their order.")
    elif column is None:
        table.note("took the tasks' ids from its index.")
    elif not options.task_column and plain(column) not in ("task", "id", "taskid"):
        table.note(f"took the tasks' ids from {column!r}.")
    texts, frame = _ids(table, ids), table.frame.drop(LINE).fill_null("")
    own = any(plain(name) == "task" for name in frame.columns)
    typed_ids = ids.alias("task") if in_memory(source) and ids is not None and ids.dtype.is_integer() else texts
    return Tasks(texts, frame if own else pl.DataFrame([*frame, texts]), ids is None, table.notes, typed_ids)


def _are_ids(ids: pl.Series | None, table: Table) -> bool:
    try:
        _ids(table, ids)
    except InputError:
        return False
    return ids is not None


def _id_column(table: Table) -> str | None:
    """A usual name comes first, then any other name for an id, if each row has a value of its own there."""
    rows = len(table.frame)
    for group in table.usual("task"):
        # A column of a few values groups the tasks. One with a few repeats has ids, which are then refused.
        if ids := [name for name in group if 2 * table.frame[name].n_unique() >= rows]:
            distinct = [name for name in ids if table.frame[name].n_unique() == rows]
            return (distinct or ids)[0]
    named = [name for name in table.columns if ends_in_id(name)]
    return next((name for name in named if table.frame[name].replace("", None).drop_nulls().n_unique() == rows), None)


def _ids(table: Table, ids: pl.Series | None) -> pl.Series:
    if table.frame.is_empty():
        raise InputError(f"{table.name} has no tasks. Add a row for each.")
    if ids is None:
        return pl.int_range(1, len(table.frame) + 1, eager=True).cast(pl.String).alias("task")
    table = table.holding(table.frame.select(LINE, task=ids.cast(pl.String)))
    check_ids(table, "task")
    advice = f"Keep one row of each, or if {ids.name!r} does not hold the ids, name their column with --task-column."
    table.refuse(pl.col("task").is_duplicated(), f"the task {{}} is listed more than once. {advice}", "task")
    return table.frame["task"]
