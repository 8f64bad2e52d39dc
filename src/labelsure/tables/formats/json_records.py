"""JSON and JSON Lines. The nested records of Label Studio, Prolific and Argilla are made flat."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.headers import known_names, plain, unique_names
from labelsure.tables.nested import DECODER, as_cell
from labelsure.tables.options import ReadOptions
from labelsure.tables.table import LINE, Table

_SPACE = re.compile(r"(?:[\s\ufeff]|(?:```|//|#).*)*+")  # between values: also comments, and the fences of a chat
_CHUNK = 50_000  # records held as Python objects at a time

_TEXT = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?"
_KEPT_NUMBER = r"0|-?[1-9][0-9]{0,17}|-?(?:0|[1-9][0-9]{0,6})\.[0-9]{0,7}[1-9]"  # Polars writes these back alike
ANSWER = "answer."  # starts the name of the column for each question
STUDIO_ID = "studio id"


def is_json(data: bytes) -> bool:
    return bool(re.match(rb'(\xef\xbb\xbf)?((```|//|#).*\n)?\s*(\[\s*[{\]]|\{\s*["}])', data))


def read_json(data: bytes, name: str, options: ReadOptions) -> Table:
    table = Table(name, pl.DataFrame(), options, "record")
    if (keys := _flat_keys(data)) and b"\n" in data.rstrip():  # a lone object may be keyed by id
        schema = dict.fromkeys(keys, pl.String)
        return table.holding(pl.read_ndjson(data, schema=schema, row_index_name=LINE, row_index_offset=1))
    return table.holding(_decoded(data, table))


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


def _decoded(data: bytes, table: Table) -> pl.DataFrame:
    name = table.name
    rows: list[dict[str, Any]] = []
    frames = []
    try:
        for place, record in enumerate(_records(data.decode(), table), 1):
            if not isinstance(record, dict):
                raise InputError(f'{name}, record {place}: expected an object, such as {{"task": "1", ...}}.')
            for row in _flattened(record):
                row[LINE] = place
                rows.append(row)
            if len(rows) >= _CHUNK:
                frames.append(_frame(rows))
                rows = []
        frames.append(_frame(rows))
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}). Mend it.") from None
    except InputError:
        raise
    except (AttributeError, ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{name} is not a list of records, or a platform's export as it came. Save it as CSV."
        ) from None
    return pl.concat(frames, how="diagonal")


def _records(text: str, table: Table) -> Iterator[Any]:
    """The values in the text, or the items of those that are lists or that hold the whole table."""
    end = 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        first = not end
        value, end = DECODER.raw_decode(text, start)
        if isinstance(value, list):
            yield from value
        elif first and isinstance(value, dict) and _SPACE.fullmatch(text, end):
            yield from _unwrapped(value, table)
        else:
            yield value


def _unwrapped(page: dict[str, Any], table: Table) -> Iterable[Any]:
    """The records in a file that is one object: in a list within it, as its columns, or keyed by their ids."""
    lists = [items for items in page.values() if _holds_records(items)]
    if len(lists) == 1 and "annotations" not in page:
        return lists[0]  # type: ignore[no-any-return]
    if isinstance(page.get("columns"), list) and isinstance(page.get("data"), list):  # as pandas splits a frame
        return (dict(zip(page["columns"], row, strict=True)) for row in page["data"])
    known = known_names(table.options)
    if any(plain(key) in known for key in page):
        return _by_column(page) or [page]
    inner = {key for value in page.values() if isinstance(value, dict) for key in value}
    if len(inner) > max(20, 3 * len(page)) and not table.options.wide and known.keys().isdisjoint(map(plain, inner)):
        raise InputError(
            f"{table.name} has {len(page):,} outer keys and {len(inner):,} inner ones, so it looks keyed by worker. "
            "Save it as a list of records with task, worker and label. If the outer keys are tasks, pass --wide."
        )
    table.note("read the keys of its outer object as the tasks' ids.")
    alone = next(iter(table.options.shown_columns), "label")
    return (
        {"task": key} | {name: item for name, item in record.items() if name != "task"}
        for key, value in page.items()
        for record in (value if _holds_records(value) else [value if isinstance(value, dict) else {alone: value}])
    )


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _by_column(page: dict[str, Any]) -> list[dict[str, Any]]:
    """The records, if the values are all lists of one length, or all objects with the same keys."""
    columns = [dict(enumerate(value)) if isinstance(value, list) else value for value in page.values()]
    if not all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        return []
    return [{name: column[row] for name, column in zip(page, columns, strict=True)} for row in columns[0]]


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    keys = dict.fromkeys(key for row in rows for key in row if key != LINE)
    cells = ([text if type(text := row.get(key)) is str else as_cell(text) for row in rows] for key in keys)
    columns = dict(zip(unique_names(keys), cells, strict=True))
    lines = pl.Series(LINE, [row[LINE] for row in rows], pl.UInt32)
    return pl.DataFrame([*(pl.Series(key, texts, pl.String) for key, texts in columns.items()), lines])


def _flattened(record: dict[str, Any]) -> Iterator[dict[str, Any]] | tuple[dict[str, Any]]:
    if "annotations" in record and "data" in record:
        return _label_studio(record)
    if "participant_id" in record and isinstance(response := record.get("response"), dict):
        choices = [answer["value"] for answer in response.get("answer") or []]
        record = {key: value for key, value in record.items() if key != "response"}
        record[f"{ANSWER}{response.get('instruction_id')}"] = choices
    if "fields" in record and isinstance(record.get("responses"), dict):
        return (_argilla(record),)
    return (record,)


def _argilla(record: dict[str, Any]) -> dict[str, Any]:
    """The columns of its flat export."""
    row: dict[str, Any] = {"id": record.get("id")} | record["fields"]
    for question, responses in record["responses"].items():
        for suffix, key in ("", "value"), (".users", "user_id"), (".status", "status"):
            row[f"{question}.responses{suffix}"] = [response.get(key) for response in responses]
    return row


def _label_studio(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The columns of its CSV export. An `id` in the user's own data wins, so Label Studio's is kept apart too."""
    own_id = {"id": task.get("id"), STUDIO_ID: task.get("id")}
    row = own_id | task["data"] | {"annotation_id": None, "annotator": None}
    for annotation in task["annotations"]:
        author = annotation["completed_by"]
        own = {
            "annotation_id": annotation.get("id"),
            "annotator": author["id"] if isinstance(author, dict) else author,
            "was_cancelled": annotation.get("was_cancelled"),
        }
        for result in annotation["result"]:
            if result.get("type") in ("choices", "rating"):
                own[ANSWER + result["from_name"]] = result["value"][result["type"]]
        yield row | own
    if not task["annotations"]:
        yield row
