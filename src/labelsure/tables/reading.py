"""Any source as a table of text."""

import gzip
import io
import json
import sys
from pathlib import Path

import polars as pl

from labelsure.errors import InputError, needs_extra
from labelsure.tables import delimited
from labelsure.tables.headers import TOP_ROWS, header_row
from labelsure.tables.options import ReadOptions, Source
from labelsure.tables.table import LINE, Table


def read_table(source: Source, options: ReadOptions) -> Table:
    if hasattr(source, "columns"):
        frame = source if isinstance(source, pl.DataFrame) else pl.DataFrame(source.to_dict("list"), strict=False)
        return Table("The table", frame.cast(pl.String).with_row_index(LINE, 1), options, "row")
    name = str(source)
    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(source).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    if data.startswith(b"PK"):
        with needs_extra("excel"):
            import fastexcel
        sheet = fastexcel.read_excel(io.BytesIO(data).read()).load_sheet(0, header_row=None, dtypes="string")
        grid = sheet.to_polars().with_row_index(LINE, 1)
    else:
        grid = delimited.read_grid(data.decode(options.encoding or json.detect_encoding(data)), name, options)
    top = grid.drop(LINE).head(TOP_ROWS)
    at = header_row(top.rows(), options)[1]
    names = {old: new for old, new in top.row(at, named=True).items() if new}
    return Table(name, grid.slice(at + 1).select(LINE, *names).rename(names), options)
