"""Records as rows of `events`: plain fields as JSON, and arrays as packed columns that the JSON describes."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import numpy as np
import sqlalchemy as sa

from labelsure.arrays import Floats
from labelsure.engine import events as engine
from labelsure.live.state import records
from labelsure.live.state.records import Record
from labelsure.live.storage.ledger.schema import events

# Ledgers hold these tags, and the names of the records' fields. A class may be renamed, but neither of those.
TAGS: dict[str, type[Record]] = {
    "Joined": engine.Joined,
    "Priced": engine.Priced,
    "Moved": engine.Moved,
    "Held": engine.Held,
    "Requested": engine.Requested,
    "Answered": engine.Answered,
    "Corrected": engine.Corrected,
    "Locked": engine.Locked,
    "Repriced": engine.Repriced,
    "Charged": engine.Charged,
    "Withdrawn": engine.Withdrawn,
    "Planned": engine.Planned,
    "Looked": engine.Looked,
    "Released": engine.Released,
    "Forecast": engine.Forecast,
    "Remarked": engine.Remarked,
    "Warned": engine.Warned,
    "Appointed": records.Appointed,
    "Enrolled": records.Enrolled,
    "Credited": records.Credited,
    "Imported": records.Imported,
    "Controls": records.Controls,
    "Stopped": records.Stopped,
    "Grace": records.Grace,
    "Addressed": records.Addressed,
    "Retired": records.Retired,
    "Paid": records.Paid,
    "Metered": records.Metered,
    "Overran": records.Overran,
}
_TAG_OF = {kind: tag for tag, kind in TAGS.items()}
_ROWS_AT_ONCE = 500  # few enough to be freed before the garbage collector looks at them
_INSERT = events.insert()
_AFTER = sa.select(events).where(events.c.number > sa.bindparam("last")).order_by(events.c.number)


def append(connection: sa.Connection, last: int, time: float, new: Sequence[Record]) -> None:
    rows = [{"number": number, "time": time, **_encode(record)} for number, record in enumerate(new, last + 1)]
    connection.execute(_INSERT, rows)


def read(connection: sa.Connection, last: int) -> Iterator[tuple[int, Record, float | Floats]]:
    """Yield the records after number `last`, each with its number and time.

    Answers mostly arrive one by one, and are replayed far sooner together. So a run of them comes as one record, with a
    time for each answer.
    """
    pages = connection.execute(_AFTER, {"last": last}).partitions(_ROWS_AT_ONCE)
    for _, run in chain.from_iterable(groupby(page, itemgetter(2, 3)) for page in pages):
        numbers, times, (kind, *_), (fields, *_), blobs = zip(*run, strict=True)
        if kind == "Answered":
            data = b"".join(blobs)
            record = _decode(kind, fields, data)
            counts = np.fromiter(map(len, blobs), np.int64) * len(record.requests) // len(data)
            yield numbers[-1], record, np.repeat(times, counts)
        else:
            for number, time, data in zip(numbers, times, blobs, strict=True):
                yield number, _decode(kind, fields, data), time


def _encode(record: Record) -> dict[str, Any]:
    arrays = {name: value for name, value in vars(record).items() if isinstance(value, np.ndarray)}
    fields = {name: value for name, value in vars(record).items() if name not in arrays}
    data = b""
    if arrays:
        fields["columns"] = [(name, array.dtype.str) for name, array in arrays.items()]
        table = np.empty(max(map(len, arrays.values())), fields["columns"])  # four times as quick as np.rec
        for name, array in arrays.items():
            table[name] = array
        data = table.tobytes()
    return {"kind": _TAG_OF[type(record)], "fields": json.dumps(fields, default=np.generic.item), "data": data}


def _decode(kind: str, text: str, data: bytes) -> Any:
    fields = json.loads(text)
    if columns := dict(fields.pop("columns", ())):
        table = np.frombuffer(data, list(columns.items()))
        fields |= {name: table[name].copy() for name in columns}
    return TAGS[kind](**fields)
