"""Excel and OpenDocument workbooks."""

import re

import polars as pl

from labelsure.errors import InputError, needs_extra
from labelsure.tables.formats.grid import from_grid
from labelsure.tables.headers import TOP_ROWS, header_row
from labelsure.tables.options import ReadOptions
from labelsure.tables.table import LINE, Table, listed

_LONG = r"^\d{16,}$"


def read_workbook(data: bytes, name: str, options: ReadOptions) -> Table:
    """The sheet that the options name, or else the one visible sheet with the most known column names."""
    with needs_extra("excel"):
        import fastexcel

    try:
        book = fastexcel.read_excel(data)
        if options.sheet and options.sheet not in book.sheet_names:
            raise InputError(f"{name} has no sheet {options.sheet!r} (found: {listed(book.sheet_names)}).")
        titles = [options.sheet] if options.sheet else book.sheet_names
        sheets = [book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string") for title in titles]
        grids = {
            one.name: one.to_polars() for one in sheets if one.width and (options.sheet or one.visible == "visible")
        }
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"Cannot read the workbook {name} ({cause}). Save it again, without a password.") from None
    if not grids:
        raise InputError(f"{name} is empty. Export it again.")
    headers = {title: header_row(grid.head(TOP_ROWS).rows(), options) for title, grid in grids.items()}
    most = max(known for (known, _), _ in headers.values())
    best = [title for title, ((known, _), _) in headers.items() if known == most]
    if len(best) > 1:
        raise InputError(f"In {name}, the sheets {listed(best)} could each be the table. Pick one with --sheet.")
    start = headers[best[0]][1]
    grid = grids[best[0]].cast(pl.String).with_row_index(LINE, 1).slice(start)
    # A number cell keeps 15 digits. Written as Excel shows it, a longer one is refused wherever it is used as an id.
    if long := [i for i, column in enumerate(grid.drop(LINE)) if column.str.contains(_LONG).any()]:
        typed = book.load_sheet(best[0], header_row=None, skip_rows=start + 1, schema_sample_rows=None).to_polars()
        numeric = [grid.drop(LINE).columns[i] for i in long if typed.dtypes[i].is_numeric()]
        grid = grid.with_columns(grid[column].map_elements(_as_shown, pl.String) for column in numeric)
    return from_grid(grid, name, options, "row")


def _as_shown(text: str) -> str:
    return f"{float(text):.5E}" if re.match(_LONG, text) else text
