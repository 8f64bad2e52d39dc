"""Batch files: requests that a person answers in a spreadsheet.

A row is known by its request key alone, so sorting, added columns and mangled ids do no harm. The key is letters around
a number, which no spreadsheet reformats, and the letters are a check that ties it to its campaign.
"""

import hashlib
import re
import reprlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from labelsure.codes import SKIPPED
from labelsure.errors import InputError
from labelsure.labels import Labels, spelling
from labelsure.tables.formulas import unguarded
from labelsure.tables.headers import plain
from labelsure.tables.options import DEFAULTS, ReadOptions, Source
from labelsure.tables.reading import read_table
from labelsure.tables.table import LINE, count
from labelsure.tables.writing import write_table

SKIP = "(skip)"  # an empty label only means "not yet"
_LETTERS = "bcdfghjkmnpqrstv"
_PROBLEMS_SHOWN = 20


class BatchAnswer(NamedTuple):
    line: int
    request: int
    label: int  # its code, or SKIPPED


def write_batch(path: str | Path, requests: Sequence[int], shown: pl.DataFrame, labels: Labels, campaign: str) -> None:
    """Write the columns `request`, those of `shown` (one row for each request) and an empty `label`.

    `campaign` is any text that is constant for a campaign and differs between campaigns.
    """
    keys = pl.Series("request", [_key(int(request), campaign) for request in requests], pl.String)
    shown = shown.rename({name: f"task {name}" for name in shown.columns if plain(name) in ("request", "label")})
    frame = pl.DataFrame([keys, *shown]).with_columns(label=pl.lit(None, pl.String))
    write_table(frame, path, for_people=True, choices=[*map(str, labels.names), SKIP])


def read_batch(source: Source, labels: Labels, campaign: str, options: ReadOptions = DEFAULTS) -> list[BatchAnswer]:
    """The filled-in rows, one for each request. If any row is bad, the error names them all."""
    table = read_table(source, options).as_text()
    if table.find("request") is None or not table.named("label"):
        raise InputError(f"{table.name} needs the 'request' and 'label' columns of its batch file. Put them back.")
    rows = table.pick(request=table.find("request"), label=table.need("label")).frame
    answers: dict[int, BatchAnswer] = {}
    problems = []
    for line, key, text in rows.select(LINE, "request", unguarded(pl.col("label"))).fill_null("").iter_rows():
        if not text.strip():
            continue
        request, label = _request(key, campaign), _label(text, labels)
        if request is None:
            problem = f"{reprlib.repr(key)} is not a request of this campaign. Restore it from the batch file."
        elif label is None:
            problem = f"{reprlib.repr(text)} is not a label. Choose from {labels}, or write {SKIP}."
        elif (first := answers.setdefault(request, BatchAnswer(line, request, label))).label != label:
            problem = f"{table.unit} {first.line} gives the same request another label. Keep one."
        else:
            continue
        problems.append(f"  {table.unit} {line}: {problem}")
    if problems:
        heading = f"{table.name} has {count(len(problems), 'bad row')}, so none of it was used:"
        raise InputError("\n".join([heading, *problems[:_PROBLEMS_SHOWN]]))
    return list(answers.values())


def _key(request: int, campaign: str) -> str:
    digest = hashlib.sha256(f"{campaign} {request}".encode()).digest()
    return f"q{request}-" + "".join(_LETTERS[byte % 16] for byte in digest[:6])


def _request(key: str, campaign: str) -> int | None:
    match = re.fullmatch(r"q([0-9]{1,18})-[a-z]+", key.strip().lower())
    return int(match[1]) if match and match[0] == _key(int(match[1]), campaign) else None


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
