"""From the cells of a sheet, header first, to a table."""

import polars as pl

from labelsure.tables.headers import unique_names
from labelsure.tables.options import ReadOptions
from labelsure.tables.table import LINE, Table, cell

_FENCE = "```"  # ends a table that was copied from a chat
_TOTALS = "Total", "TOTAL", "Totals", "Grand Total"


def from_grid(grid: pl.DataFrame, name: str, options: ReadOptions, unit: str) -> Table:
    """Columns without a name are dropped, except the first, which becomes "index"."""
    header = grid.head(1).select(map(cell, grid.drop(LINE).columns)).row(0, named=True)
    first, names = next(iter(header)), {old: new for old, new in header.items() if new}
    rows = _without_fillers(grid.slice(1), names or header)
    if first not in names and rows[first].null_count() < len(rows):
        names = {first: "index"} | names
    rows = rows.select(*names, LINE)
    rows.columns = [*unique_names(names.values()), LINE]
    table = Table(name, rows, options, unit)
    if len(names) > 1 and len(rows) > 1:
        title, *others = table.frame.tail(1).select(map(cell, table.columns)).row(0)
        if title in _TOTALS and not any(letter.isalpha() for letter in "".join(others)):
            return table.without(pl.col(LINE) == rows[LINE][-1], "row", "of totals")
    return table


def _without_fillers(rows: pl.DataFrame, header: dict[str, str]) -> pl.DataFrame:
    """Empty rows, and the header's repeats in files that were joined. A lone column may well hold its own name."""
    texts = {name: cell(name).str.strip_prefix("\ufeff") for name in header}
    empty = pl.all_horizontal(text.is_in(["", _FENCE]) for text in texts.values())
    repeats = pl.all_horizontal(texts[old] == new for old, new in header.items()) & (len(header) > 1)
    first = next(iter(header))  # looking at one column first is much quicker
    fillers = rows.lazy().filter(texts[first].is_in(["", _FENCE, header[first]])).collect().filter(empty | repeats)
    return rows.filter(~pl.col(LINE).is_in(fillers[LINE].implode())) if len(fillers) else rows
