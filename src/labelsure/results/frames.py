"""The user's own table with more columns, in the same type and order."""

from typing import Any


def with_columns(table: Any, columns: dict[str, list[Any]]) -> Any:
    """`table` is a pandas or Polars frame, or records. None of its own columns is written over."""
    taken = {key for row in table for key in row} if isinstance(table, list) else set(table.columns)
    added = {}
    for name, values in columns.items():
        while name in taken:
            name += "_labelsure"
        added[name] = values
    if isinstance(table, list):
        return [
            {**row, **dict(zip(added, more, strict=True))} for row, *more in zip(table, *added.values(), strict=True)
        ]
    if hasattr(table, "assign"):
        return table.assign(**added)
    import polars as pl

    return table.with_columns(pl.Series(name, values, strict=False) for name, values in added.items())
