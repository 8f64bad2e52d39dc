"""CSV and its relatives, as a grid of text."""

import csv
import io
import re
from itertools import islice

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.headers import TOP_ROWS, header_row
from labelsure.tables.limits import MAX_FIELD
from labelsure.tables.options import ReadOptions
from labelsure.tables.table import LINE

_SEPARATORS = ",;\t|"


def read_grid(text: str, name: str, options: ReadOptions) -> pl.DataFrame:
    """Every row, titles and header included, with its line number."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD))
    top = text[: 2**20]
    samples = {mark: list(islice(csv.reader(io.StringIO(top, ""), delimiter=mark), TOP_ROWS)) for mark in _SEPARATORS}
    separator = max(samples, key=lambda mark: header_row(samples[mark], options)[0])
    if not _is_standard(text, separator):
        text = _standardized(text, separator, name)
    # One column to spare catches a cell beyond the header.
    width = max(map(len, samples[separator])) + 1
    grid = pl.read_csv(
        (separator * (width - 1) + "\n" + text).encode(),
        has_header=False,
        separator=separator,
        infer_schema=False,
        truncate_ragged_lines=True,
    ).slice(1)
    lines = pl.int_range(1, pl.len() + 1, dtype=pl.UInt32)
    if '"' in text:
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        lines += breaks.cum_sum() - breaks
    return grid.with_columns(lines.alias(LINE))


def _is_standard(text: str, separator: str) -> bool:
    """Polars is quick, but it is only sure to be right on RFC 4180."""
    mark = re.escape(separator) if separator == "|" else separator
    cell = f'(?:"(?:[^"]|"")*"|[^"\r\n{mark}]*)'
    return bool(pl.Series([text]).str.contains(rf"\A{cell}(?:(?:{mark}|\r?\n){cell})*\z")[0])


def _standardized(text: str, separator: str, name: str) -> str:
    """Mend stray quotes and bare carriage returns."""
    rows, clean = csv.reader(io.StringIO(text, ""), delimiter=separator, skipinitialspace=True), io.StringIO()
    writer, line = csv.writer(clean, delimiter=separator), 1
    try:
        for row in rows:
            if rows.line_num > line:  # lenience would let one unclosed quote swallow the rows after it
                pass
            writer.writerow(row)
            line = rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: a quote is never closed ({error}). Close it, or remove it.") from None
    return clean.getvalue()
