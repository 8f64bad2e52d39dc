"""CSV and its relatives."""

import csv
import io
from dataclasses import replace
from itertools import islice
from typing import Any

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.formats.grid import from_grid
from labelsure.tables.formats.writing import PEOPLES_START, unguarded
from labelsure.tables.headers import TOP_ROWS, header_row
from labelsure.tables.limits import MAX_BYTES
from labelsure.tables.options import ReadOptions
from labelsure.tables.table import LINE, Table, cell

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_SAMPLE = 2**20


def read_delimited(data: bytes, name: str, options: ReadOptions) -> Table:
    """`data` is UTF-8."""
    csv.field_size_limit(MAX_BYTES - 1)
    for_people, data = data.startswith(PEOPLES_START), data.removeprefix("\ufeff".encode())
    top = data[:_SAMPLE].decode(errors="ignore")
    samples = {mark: list(islice(csv.reader(io.StringIO(top, ""), delimiter=mark), TOP_ROWS)) for mark in _SEPARATORS}
    separator = max(samples, key=lambda mark: header_row(samples[mark], options)[0])
    start = header_row(samples[separator], options)[1]
    header = samples[separator][start]
    if len(header) == 1:  # a lone column's cells are whole lines
        separator = _NO_SEPARATOR
    padded = len(header) > 1 and all(text.startswith(" ") for text in header[1:])
    if not _is_standard(data, separator):
        data = _standardized(data.decode(), name, delimiter=separator, skipinitialspace=padded)

    *columns, spare = map(str, range(max(len(header), 1) + 1))  # one to spare, to catch a cell beyond the header
    scan = pl.scan_csv(
        data,
        has_header=False,
        separator=separator,
        schema=dict.fromkeys([*columns, spare], pl.String),
        row_index_name=LINE,
        row_index_offset=1,
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )
    cells = pl.col(pl.String)
    if b'"' in data:
        breaks = pl.sum_horizontal(cells.str.count_matches("\n", literal=True))
        scan = scan.with_columns(pl.col(LINE) + breaks.cum_sum() - breaks)
    cells = cells.str.strip_chars() if padded else unguarded(cells) if for_people else cells
    grid = scan.with_columns(cells).with_columns(cell(spare) != "").collect(engine="streaming").slice(start)
    Table(name, grid, options).refuse(
        pl.col(spare),
        f"there are more cells than the header has names. Put quotes around a cell that holds a {separator!r}.",
    )
    # Where decimals are commas, cells are not split by them.
    return replace(from_grid(grid.drop(spare), name, options, "line"), decimal="." if separator == "," else None)


def _is_standard(data: bytes, separator: str) -> bool:
    """Polars is quick, but only sure to be right on RFC 4180."""
    if b'"' not in data and b"\r" not in data:
        return True
    field = f'(?:"(?:[^"]|"")*"|[^"\r\n{separator}]*)'
    return bool(pl.Series([data]).cast(pl.String).str.contains(rf"\A{field}(?:(?:[{separator}]|\r?\n){field})*\z")[0])


def _standardized(text: str, name: str, **dialect: Any) -> bytes:
    """Mend quotes within cells, and bare carriage returns."""
    rows, clean, line = csv.reader(io.StringIO(text, ""), strict=True, **dialect), io.StringIO(), 1
    writer = csv.writer(clean, delimiter=dialect["delimiter"])
    try:
        for row in rows:
            writer.writerow(row)
            line = rows.line_num + 1
    except csv.Error:
        if dialect["delimiter"] in ("\t", _NO_SEPARATOR):  # many programs write these and never quote
            return _standardized(text, name, quoting=csv.QUOTE_NONE, **dialect)
        raise InputError(
            f"{name}, line {line}: a cell starts with a quote but does not end with one. Close it, or remove it."
        ) from None
    return clean.getvalue().encode()
