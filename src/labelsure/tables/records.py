"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.headers import unique_names
from labelsure.tables.options import ReadOptions
from labelsure.tables.platform_records import flattened
from labelsure.tables.table import LINE, Table

# Numbers stay as they were written.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_SPACE = re.compile(r"(?:[\s\ufeff]|(?:```|//|#).*)*+")  # between values: also comments, and the fences of a chat
_CHUNK = 50_000  # records held as Python objects at a time

_TEXT = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?"
_KEPT_NUMBER = r"0|-?[1-9][0-9]{0,17}|-?(?:0|[1-9][0-9]{0,6})\.[0-9]{0,7}[1-9]"  # Polars writes these back alike


def is_json(data: bytes) -> bool:
    return bool(re.match(rb'(\xef\xbb\xbf)?((```|//|#).*\n)?\s*(\[\s*[{\]]|\{\s*["}])', data))


def read_json(data: bytes, name: str, options: ReadOptions) -> Table:
    if keys := _flat_keys(data):
        frame = pl.read_ndjson(data, schema=dict.fromkeys(keys, pl.String), row_index_name=LINE, row_index_offset=1)
    else:
        frame = _decoded(data, name)
    return Table(name, frame, options, "record")


def _flat_keys(data: bytes) -> list[str]:
    """The keys of JSON Lines that Polars, which is quick, reads exactly: no nesting, and no key new after line 1."""
    line = data[: 2**16].partition(b"\n")[0].decode(errors="ignore")
    keys = list(dict.fromkeys(re.findall(r'[{,] ?"([\w .-]+)":', line)))
    if not 0 < len(keys) <= 200:
        return []
    pair = f'"(?:{"|".join(map(pl.escape_regex, keys))})": ?(?:{_TEXT}|{_KEPT_NUMBER}|true|false|null)'
    pair += f'|"confidence": ?{_NUMBER}' * ("confidence" in keys)
    lines = rf"\A(?:\{{(?:{pair})(?:, ?(?:{pair}))*\}}(?:\r?\n|\z))+\z"
    return keys if pl.Series([data]).cast(pl.String).str.contains(lines)[0] else []


def _decoded(data: bytes, name: str) -> pl.DataFrame:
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
        frames.append(_frame(rows))
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}). Mend it.") from None
    except (AttributeError, UnicodeError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{name} is not a list of records, or a platform's export as it came. Save it as CSV."
        ) from None
    return pl.concat(frames, how="diagonal")


def _records(text: str) -> Iterator[Any]:
    """The values in the text, or the items of those that are lists or only wrap one."""
    end = 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        first = not end
        value, end = _DECODER.raw_decode(text, start)
        if isinstance(value, list):
            yield from value
        elif first and isinstance(value, dict) and _SPACE.fullmatch(text, end):
            yield from _unwrapped(value)
        else:
            yield value


def _unwrapped(page: dict[str, Any]) -> Iterable[Any]:
    lists = [items for items in page.values() if isinstance(items, list) and items and isinstance(items[0], dict)]
    return lists[0] if len(lists) == 1 and "annotations" not in page else [page]


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    keys = dict.fromkeys(key for row in rows for key in row if key != LINE)
    cells = ([text if type(text := row.get(key)) is str else _text(text) for row in rows] for key in keys)
    columns = dict(zip(unique_names(keys), cells, strict=True))
    lines = pl.Series(LINE, [row[LINE] for row in rows], pl.UInt32)
    return pl.DataFrame([*(pl.Series(key, texts, pl.String) for key, texts in columns.items()), lines])


def _text(value: Any) -> str | None:
    if isinstance(value, list) and len(value) < 2:  # a choice, which many tools put in a list
        return _text(value[0]) if value else None
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
