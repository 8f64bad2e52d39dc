"""Tables that are already in memory."""

from typing import Any

import numpy as np
import polars as pl

from labelsure.errors import InputError
from labelsure.tables.headers import unique_names
from labelsure.tables.nested import as_cell
from labelsure.tables.options import ReadOptions
from labelsure.tables.table import LINE, Table

_FIELDS = "task", "worker", "label", "confidence"
_NESTED = list, dict, np.ndarray


def read_frame(source: Any, name: str, options: ReadOptions) -> Table:
    """A Polars or pandas frame, or a list of (task, worker, label[, confidence])."""
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        columns = source.lazy().collect().get_columns()
        columns = list(map(pl.Series.alias, columns, unique_names(column.name for column in columns)))
    elif hasattr(source, "reset_index"):
        columns = _from_pandas(source)
    elif isinstance(source, list) and all(isinstance(row, tuple | list) and 3 <= len(row) <= 4 for row in source):
        cells = ([row[i] if i < len(row) else None for row in source] for i in range(4))
        columns = [_from_values(values).alias(field) for field, values in zip(_FIELDS, cells, strict=True)]
    else:
        raise InputError(
            "A table is a path, a pandas or Polars frame, or a list of (task, worker, label), "
            f"not this {type(source).__name__}."
        )
    return Table(name, pl.DataFrame(map(_plain, columns)).with_row_index(LINE, 1), options, "row")


def _from_pandas(frame: Any) -> list[pl.Series]:
    """Column by column, because Polars' own conversion needs PyArrow, and fails on mixed types."""
    if frame.ndim == 1 or set(frame.index.names) - {None, *frame.columns}:
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for name, (_, column) in zip(unique_names(map(str, frame.columns)), frame.items(), strict=True):
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            columns.append(pl.Series(name, column.to_numpy()))
        elif column.dtype == object and any(isinstance(value, _NESTED) for value in column.head(1000)):
            columns.append(_from_values(column.where(column.notna(), None).tolist()).alias(name))
        elif (texts := column.astype("string")).dtype.storage == "pyarrow":
            columns.append(pl.Series(name, texts))
        else:
            columns.append(pl.Series(name, texts.to_numpy(na_value=None).tolist(), pl.String))
    return columns


def _from_values(values: list[Any]) -> pl.Series:
    if all(value is None or (type(value) is int and abs(value) < 2**63) for value in values):
        return pl.Series(values, dtype=pl.Int64)
    return pl.Series(list(map(_text, values)), dtype=pl.String)


def _text(value: Any) -> str | None:
    if isinstance(value, _NESTED):
        return as_cell(value)
    return None if value is None or value != value else str(value)


def _plain(column: pl.Series) -> pl.Series:
    """As integers or flags, or else as text."""
    if column.dtype.is_float():
        column = column.fill_nan(None)
        if (column == column.round()).all():  # pandas makes floats of integers with gaps
            if (column.abs() <= 2 ** (24 if column.dtype == pl.Float32 else 53) - 1).all():
                return column.cast(pl.Int64)
            if column.dtype == pl.Float32:  # written so, they cannot pass for exact ids
                return column.map_elements(lambda number: np.format_float_scientific(number, trim="0"), pl.String)
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return _from_values(column.to_list()).alias(column.name)
    return column if column.dtype.is_integer() or column.dtype == pl.Boolean else column.cast(pl.String)
