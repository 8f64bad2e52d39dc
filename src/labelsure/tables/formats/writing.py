"""Write a table in the format that its file name asks for."""

import gzip
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from labelsure.errors import InputError, needs_extra

_FORMATS = ".csv", ".tsv", ".jsonl", ".json", ".parquet", ".xlsx"
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767  # Excel's limits
# Only the CSV that we write for people starts like this, so only there can a guard be safely removed.
PEOPLES_START = '\ufeff"'.encode()

_RISKY = r"'*(?:[\t\r]|\s*[=+\-@])"
_NUMBER = r"^[-+]?[0-9]+(\.[0-9]+)?$"


def write_table(
    frame: pl.DataFrame,
    path: str | Path | None = None,
    *,
    for_people: bool = False,
    choices: Sequence[str] = (),
    header: bool = True,
) -> None:
    """Write by extension, or CSV to standard output without a path or for "-". A file appears whole or not at all.

    Args:
        for_people: Make CSV safe to open in a spreadsheet, where otherwise it is exact. A workbook is always both.
        choices: In a workbook, the drop-down of the last column.
        header: False leaves it out of exact CSV, as payment services want.
    """
    if path is None or str(path) == "-":
        if sys.stdout.isatty():  # a terminal would obey control characters
            frame = frame.with_columns(pl.col(pl.String).str.replace_all(r"[\p{Cc}--[\t\n]]", "\ufffd"))
        sys.stdout.flush()
        sys.stdout.buffer.write(_delimited(frame, ",", for_people, header))
        sys.stdout.flush()
        return
    path = Path(path)
    match file_format(path):
        case ".xlsx":
            data = _workbook(frame, choices)
        case ".parquet":
            frame.write_parquet(buffer := io.BytesIO())
            data = buffer.getvalue()
        case ".jsonl":
            data = frame.write_ndjson().encode()
        case ".json":
            data = frame.write_json().encode()
        case suffix:
            data = _delimited(frame, "\t" if suffix == ".tsv" else ",", for_people, header)
    _save(gzip.compress(data, 6) if path.suffix.lower() == ".gz" else data, path)


def file_format(path: Path) -> str:
    if (suffix := Path(path.name.lower().removesuffix(".gz")).suffix) not in _FORMATS:
        raise InputError(f"Cannot tell which format {path} should have. End its name in one of {', '.join(_FORMATS)}.")
    return suffix


def _save(data: bytes, path: Path) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place, or close the file.") from None


def _delimited(frame: pl.DataFrame, separator: str, for_people: bool, header: bool) -> bytes:
    if not for_people:
        return frame.write_csv(separator=separator, include_header=header).encode()
    names = pl.select(guarded(pl.lit(pl.Series(frame.columns)))).to_series()
    frame = frame.with_columns(guarded(pl.col(pl.String))).rename(dict(zip(frame.columns, names, strict=True)))
    # Excel needs the byte-order mark to see UTF-8.
    return frame.write_csv(separator=separator, quote_style="non_numeric", line_terminator="\r\n").encode("utf-8-sig")


def _workbook(frame: pl.DataFrame, choices: Sequence[str]) -> bytes:
    with needs_extra("excel"):
        import xlsxwriter  # type: ignore[import-untyped]

    texts = [column for column in frame if column.dtype == pl.String]
    if len(frame) > _SHEET_ROWS or any((column.str.len_chars() > _CELL_CHARACTERS).any() for column in texts):
        raise InputError(f"A workbook holds {_SHEET_ROWS:,} rows and {_CELL_CHARACTERS:,} characters a cell. Use .csv.")
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"nan_inf_to_errors": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        sheet.freeze_panes(1, 0)
        for x, column in enumerate(frame):
            numeric = column.dtype.is_numeric()
            cells = column if numeric else column.cast(pl.String)
            width = 12 if numeric else max(map(len, cells.drop_nulls().head(200)), default=20)
            sheet.set_column(x, x, min(max(width, len(column.name)) + 3, 80), None if numeric else text)
            sheet.write_string(0, x, column.name, bold)
            write = sheet.write_number if numeric else sheet.write_string
            for y, cell in enumerate(cells, 1):
                if cell is not None:
                    write(y, x, cell)
        if choices:  # on a sheet of their own, because a list typed into the rule can hold only 255 characters
            hidden, last = book.add_worksheet("choices"), frame.width - 1
            hidden.hide()
            for y, choice in enumerate(choices):
                hidden.write_string(y, 0, choice)
            rule = {"validate": "list", "source": f"=choices!$A$1:$A${len(choices)}"}
            sheet.data_validation(1, last, len(frame), last, rule)
    return buffer.getvalue()


def guarded(text: pl.Expr) -> pl.Expr:
    """Keep a spreadsheet from running text as a formula, in a way that `unguarded` can undo."""
    risky = text.str.contains(f"^{_RISKY}") & ~text.str.contains(_NUMBER)
    return pl.when(risky).then(text.str.replace("^", "'")).otherwise(text)


def unguarded(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^'({_RISKY})", "$1")
