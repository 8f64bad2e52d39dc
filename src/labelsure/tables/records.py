"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.options import ReadOptions
from labelsure.tables.platform_records import flattened
from labelsure.tables.table import LINE, Table

# Numbers stay as they were written.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_SPACE = re.compile(r"[\s\ufeff]*")
_CHUNK = 50_000  # records held as Python objects at a time


def is_json(data: bytes) -> bool:
    return bool(re.match(rb'(\xef\xbb\xbf)?((```|//|#).*\n)?\s*(\[\s*[{\]]|\{\s*["}])', data))


def read_json(data: bytes, name: str, options: ReadOptions) -> Table:
    rows: list[dict[str, Any]] = []
    frames = []
    try:
        for place, record in enumerate(_records(data.decode()), 1):
            if not isinstance(record, dict):
                raise InputError(f'{name}, record {place}: expected an object, such as {{"task": "1", ...}}.')
            for row in flattened(record):
                row[LINE] = place
                rows.append(row)
            if len(rows) >= _CHUNK:
                frames.append(_frame(rows))
                rows = []
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}). Mend it.") from None
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{name} is not a list of records, or a platform's export as it came. Save it as CSV."
        ) from None
    return Table(name, pl.concat([*frames, _frame(rows)], how="diagonal"), options, "record")


def _records(text: str) -> Iterator[Any]:
    """The values in the text, or the items of those that are lists or only wrap one."""
    end = 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        value, end = _DECODER.raw_decode(text, start)
        if isinstance(value, list):
            yield from value
        elif start < 4 and isinstance(value, dict) and _SPACE.fullmatch(text, end):
            yield from _unwrapped(value)
        else:
            yield value


def _unwrapped(page: dict[str, Any]) -> Iterable[Any]:
    lists = [items for items in page.values() if isinstance(items, list) and items and isinstance(items[0], dict)]
    return lists[0] if len(lists) == 1 and "annotations" not in page else [page]


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    keys = dict.fromkeys(key for row in rows for key in row if key != LINE)
    columns = {key: [text if type(text := row.get(key)) is str else _text(text) for row in rows] for key in keys}
    lines = pl.Series(LINE, [row[LINE] for row in rows], pl.UInt32)
    return pl.DataFrame([*(pl.Series(key, texts, pl.String) for key, texts in columns.items()), lines])


def _text(value: Any) -> str | None:
    if isinstance(value, list) and len(value) < 2:  # a choice, which many tools put in a list
        return _text(value[0]) if value else None
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
