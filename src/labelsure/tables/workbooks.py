"""Excel and OpenDocument workbooks."""

import polars as pl

from labelsure.errors import InputError, needs_extra
from labelsure.tables.grid import from_grid
from labelsure.tables.headers import TOP_ROWS, header_row
from labelsure.tables.options import ReadOptions
from labelsure.tables.table import LINE, Table, listed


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
    grid = grids[best[0]].cast(pl.String).with_row_index(LINE, 1).slice(headers[best[0]][1])
    return from_grid(grid, name, options, "row")
