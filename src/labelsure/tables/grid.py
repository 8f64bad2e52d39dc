"""From the cells of a sheet, header first, to a table."""

import polars as pl

from labelsure.tables.headers import unique_names
from labelsure.tables.options import ReadOptions
from labelsure.tables.table import LINE, Table, cell


def from_grid(grid: pl.DataFrame, name: str, options: ReadOptions, unit: str) -> Table:
    """Drops empty rows, repeats of the header (from files that were joined), and unnamed columns but the first."""
    header = grid.head(1).select(map(cell, grid.drop(LINE).columns)).row(0, named=True)
    first = next(iter(header))
    names = {old: new for old, new in header.items() if new}
    repeats = pl.all_horizontal(
        cell(old).str.strip_prefix("\ufeff") == new for old, new in names.items() or [(first, "")]
    )
    empty = pl.all_horizontal(cell(old) == "" for old in names or header)
    rows = grid.slice(1)
    # Looking at one column first is much quicker, and a lone column may well hold its own name.
    key = next(iter(names), first)
    suspects = rows.filter(cell(key).str.strip_prefix("\ufeff").is_in(["", header[key]]))
    if len(dropped := suspects.filter(empty | (repeats & (len(names) > 1)))):
        rows = rows.filter(~pl.col(LINE).is_in(dropped[LINE].implode()))
    if first not in names and rows[first].null_count() < len(rows):
        names = {first: "index"} | names
    columns = map(pl.Series.alias, (rows[old] for old in names), unique_names(names.values()))
    return Table(name, pl.DataFrame([*columns, rows[LINE]]), options, unit)
