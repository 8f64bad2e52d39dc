"""Tables that are already in memory."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from labelsure.errors import InputError
from labelsure.tables.headers import alike, may_be_id, plain, unique_names
from labelsure.tables.nested import as_cell
from labelsure.tables.options import ReadOptions
from labelsure.tables.table import LINE, Table, headers

_FIELDS = "task", "worker", "label", "confidence"
_NESTED = list, dict, np.ndarray


def read_frame(source: Any, name: str, options: ReadOptions) -> Table:
    """A Polars or pandas frame, a list of dicts, or a list of (task, worker, label[, confidence]). No row is dropped.

    With `options.shown_columns`, only those and possible ids are read. The rest may hold anything, such as images.
    """
    convert: Callable[[Any], pl.Series]
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        source = source.lazy().collect()
        columns, convert = [(column.name, column) for column in source], pl.Series.clone
    elif hasattr(source, "reset_index"):
        if source.ndim == 1 or set(source.index.names) - {None, *source.columns}:
            source = source.reset_index(allow_duplicates=True)
        columns, convert = list(source.items()), _from_pandas
    elif isinstance(source, list) and all(isinstance(row, tuple | list) and 3 <= len(row) <= 4 for row in source):
        columns = [(field, [row[i] if i < len(row) else None for row in source]) for i, field in enumerate(_FIELDS)]
        convert = _from_values
    elif isinstance(source, list | tuple) and all(isinstance(row, Mapping) for row in source):
        keys = dict.fromkeys(key for row in source for key in row)
        columns, convert = [(key, [row.get(key) for row in source]) for key in keys], _from_values
    else:
        raise InputError(
            "A table is a path, a pandas or Polars frame, a list of dicts, or a list of (task, worker, label), "
            f"not this {type(source).__name__}."
        )
    names = unique_names(str(key) for key, _ in columns)
    needed = _needed(names, name, options) if options.shown_columns and len(source) else set(names)
    read = (_plain(convert(cells)).alias(key) for key, (_, cells) in zip(names, columns, strict=True) if key in needed)
    lines = pl.int_range(1, len(source) + 1, dtype=pl.UInt32, eager=True).alias(LINE)
    try:
        return Table(name, pl.DataFrame([lines, *read]), options, "row")
    except UnicodeEncodeError as error:
        near = error.object[max(error.start - 30, 0) : error.end]
        raise InputError(f"{name} has half a character, such as a cut emoji, in {near!a}. Remove it.") from None


def read_index(source: Any) -> pl.Series | None:
    """The index of a pandas frame, unless it only counts the rows from 0."""
    if not hasattr(source, "reset_index"):
        return None
    index = _plain(_from_pandas(source.index.to_flat_index().to_series()))
    return None if index.equals(pl.int_range(len(index), eager=True)) else index


def _needed(columns: list[str], table: str, options: ReadOptions) -> set[str]:
    needed = set() if options.task_column else set(filter(may_be_id, columns))
    for name in filter(None, [*options.shown_columns, options.task_column]):
        found = alike(name, columns)
        if not found and (plain(name) != "task" or name == options.task_column):  # a question can show the ids
            raise InputError(
                f"{table} has no {name!r} column (found: {headers(columns) or 'none'}). Name one of those. "
                "In a question, write plain braces twice, like {{this}}."
            )
        needed.update(found)
    return needed


def _from_pandas(column: Any) -> pl.Series:
    """Polars' own conversion needs PyArrow, and fails on mixed types."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy())
    nested = column.dtype == object and any(isinstance(value, _NESTED) for value in column.head(1000))
    if nested or column.dtype.kind in "iu":
        return _from_values(column.astype(object).where(column.notna(), None).tolist())
    if (texts := column.astype("string")).dtype.storage == "pyarrow":
        return pl.Series(texts)
    return pl.Series(texts.to_numpy(na_value=None).tolist(), dtype=pl.String)


def _from_values(values: list[Any]) -> pl.Series:
    if all(value is None or (type(value) is int and abs(value) < 2**63) for value in values):
        return pl.Series(values, dtype=pl.Int64)
    return pl.Series(list(map(_text, values)), dtype=pl.String)


def _text(value: Any) -> str | None:
    if isinstance(value, _NESTED):
        return as_cell(value)
    missing = value is None or type(value).__name__ == "NAType" or value != value  # pandas' NA cannot be compared
    return None if missing else str(value)


def _plain(column: pl.Series) -> pl.Series:
    """As integers or flags, or else as text."""
    if column.dtype.is_float():
        column = column.fill_nan(None)
        if (column == column.round()).all():  # pandas makes floats of integers with gaps
            if (column.abs() <= 2 ** (24 if column.dtype == pl.Float32 else 53) - 1).all():
                return column.cast(pl.Int64)
            if column.dtype == pl.Float32:  # in this form they are refused as ids, since they are not exact
                return column.map_elements(lambda number: np.format_float_scientific(number, trim="0"), pl.String)
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return _from_values(column.to_list())
    return column if column.dtype.is_integer() or column.dtype == pl.Boolean else column.cast(pl.String)
