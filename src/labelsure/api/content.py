"""A program's `texts` and `embeddings`, checked and put in the order of the job's tasks."""

import reprlib
import warnings
from collections.abc import Mapping, Set
from typing import Any

from labelsure.api.rows import Rows
from labelsure.errors import InputError
from labelsure.job.content import Vectors
from labelsure.job.replies import as_list
from labelsure.job.vectors import as_vectors


def read_texts(given: Any, rows: Rows) -> list[str] | bool | None:
    if given is None or isinstance(given, bool):
        return given
    values = as_list(_per_row(given, rows, "texts="), "texts=")
    if len(values) != len(rows.ids.rows):
        raise InputError(
            f"texts= has {len(values):,} texts for {len(rows.ids.rows):,} tasks. Give one for each, in their order."
        )
    texts = [_as_text(values[row]) for row in rows.ids.first_rows.tolist()]
    if not any(map(str.strip, texts)):
        warnings.warn("Every one of texts= is empty, so nothing is learned from them.", stacklevel=4)
        return False
    return texts


def read_embeddings(given: Any, rows: Rows) -> Vectors | None:
    if given is None:
        return None
    vectors = as_vectors(_per_row(given, rows, "embeddings="), len(rows.ids.rows), "embeddings=")
    return vectors if rows.ids.row_tasks is None else vectors[rows.ids.first_rows]


def _per_row(given: Any, rows: Rows, what: str) -> Any:
    """A dict goes by the tasks' ids."""
    if isinstance(given, Set):
        raise InputError(f"{what} is a set, which has no order. Pass a list, in the order of the tasks.")
    if not isinstance(given, Mapping):
        return given
    try:
        return [given[row] for row in rows.ids.rows]
    except KeyError as error:
        raise InputError(f"{what} has nothing for the task {reprlib.repr(error.args[0])}. Add it.") from None


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if str(value) in ("None", "nan", "<NA>", "NaT") else str(value)
