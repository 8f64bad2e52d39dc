"""Batch files: requests that a person answers in a spreadsheet.

A row is known by its key alone, so sorting, added columns and mangled ids do no harm.
"""

import re
import reprlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from labelsure.codes import SKIPPED
from labelsure.errors import InputError
from labelsure.job.labels import Labels, spelling
from labelsure.tables.formats.decoding import WINDOWS_ENCODINGS
from labelsure.tables.formats.reading import read_table
from labelsure.tables.formats.writing import unguarded, write_table
from labelsure.tables.headers import plain
from labelsure.tables.options import DEFAULTS, ReadOptions, Source
from labelsure.tables.table import LINE, count

SKIP = "(skip)"  # an empty label only means "not yet"
_PROBLEMS_SHOWN = 20


class BatchRow(NamedTuple):
    line: int
    key: str
    label: int | None  # its code, SKIPPED, or None if the cell is empty
    question: str  # as it came back


def write_batch(path: str | Path, keys: Sequence[str], shown: pl.DataFrame, labels: Labels) -> None:
    """Write the columns `request`, those of `shown` (one row for each key) and an empty `label`."""
    shown = shown.rename({name: f"task {name}" for name in shown.columns if plain(name) in ("request", "label")})
    frame = pl.DataFrame([pl.Series("request", keys, pl.String), *shown]).with_columns(label=pl.lit(None, pl.String))
    write_table(frame, path, for_people=True, choices=[*map(str, labels.names), SKIP])


def read_batch(
    source: Source, labels: Labels, is_key: Callable[[str], bool], options: ReadOptions = DEFAULTS
) -> list[BatchRow]:
    """One row for each key. If any filled-in row is bad, the error names them all."""
    table = read_table(source, options, WINDOWS_ENCODINGS).as_text()
    if table.find("request") is None or not table.named("label"):
        raise InputError(f"{table.name} needs the 'request' and 'label' columns of its batch file. Put them back.")
    question = next(iter(table.named("question")), None)
    cells = table.pick(request=table.find("request"), label=table.need("label"), question=question).frame.select(
        LINE, "request", unguarded(pl.col("label")), question=unguarded(pl.col("question")) if question else pl.lit("")
    )
    rows: dict[str, BatchRow] = {}
    problems = []
    for line, key, text, shown in cells.fill_null("").iter_rows():
        row = BatchRow(line, key.strip().lower(), _label(text, labels), shown)
        first = rows.get(row.key, row)
        if not is_key(row.key):
            problem = f"{reprlib.repr(key)} is not a request of this campaign. Restore it from the batch file."
        elif row.label is None and text.strip():
            problem = f"{reprlib.repr(text)} is not a label. Choose from {labels}, or write {SKIP}."
        elif first.label not in (None, row.label):
            problem = f"{table.unit} {first.line} gives the same request another label. Keep one."
        else:
            rows[row.key] = row if first.label is None else first
            continue
        if text.strip():
            problems.append(f"  {table.unit} {line}: {problem}")
    if problems:
        heading = f"{table.name} has {count(len(problems), 'bad row')}, so none of it was used:"
        raise InputError("\n".join([heading, *problems[:_PROBLEMS_SHOWN]]))
    return list(rows.values())


def _label(text: str, labels: Labels) -> int | None:
    if (code := labels.code(text)) is not None:
        return code
    if spelling(text).strip("()") == SKIP.strip("()"):
        return SKIPPED
    # A spreadsheet turns a typed "01" into 1, and "0.50" into 0.5 or 0,5.
    number = _number(text)
    alike = [code for code, name in enumerate(labels.names) if number is not None and _number(str(name)) == number]
    return alike[0] if len(alike) == 1 else None


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"[-+]?[0-9]+([.,][0-9]+)?", text.strip()) else None
