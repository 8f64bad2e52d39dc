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
    return table.without(pl.col(LINE) == rows[LINE][-1], "row", "of totals") if _ends_in_totals(table) else table


def _ends_in_totals(table: Table) -> bool:
    """A task may be named "Total" too. Its row then has something to show, or only values that other rows have."""
    if len(table.columns) < 2 or len(table.frame) < 2:
        return False
    last = table.frame.tail(1).select(map(cell, table.columns)).row(0, named=True)
    (first, title), *others = last.items()
    if title not in _TOTALS or any(letter.isalpha() for _, text in others for letter in text):
        return False
    if shown := table.options.shown_columns:
        return not any(last[column] for name in shown for column in table.named(name))
    above = table.frame.head(-1)
    seen = {name: bool(text) and above.select((cell(name) == text).any()).item() for name, text in last.items()}
    return not seen.pop(first) and not all(seen.values())


def _without_fillers(rows: pl.DataFrame, header: dict[str, str]) -> pl.DataFrame:
    """Empty rows, and the header's repeats in files that were joined. A lone column may well hold its own name."""
    texts = {name: cell(name).str.strip_prefix("\ufeff") for name in header}
    empty = pl.all_horizontal(text.is_in(["", _FENCE]) for text in texts.values())
    repeats = pl.all_horizontal(texts[old] == new for old, new in header.items()) & (len(header) > 1)
    first = next(iter(header))  # looking at one column first is much quicker
    fillers = rows.lazy().filter(texts[first].is_in(["", _FENCE, header[first]])).collect().filter(empty | repeats)
    return rows.filter(~pl.col(LINE).is_in(fillers[LINE].implode())) if len(fillers) else rows
