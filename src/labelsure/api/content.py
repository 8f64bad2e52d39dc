"""A program's `texts` and `embeddings`, checked and put in the order of the job's tasks."""

import reprlib
import warnings
from collections.abc import Mapping, Set
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from labelsure.api.rows import Rows
from labelsure.errors import InputError
from labelsure.job.replies import as_list
from labelsure.job.vectors import as_vectors, is_vector_file, read_vectors
from labelsure.live.config.content import Embeddings, Texts, model_named


def read_texts(given: Any, rows: Rows) -> Texts:
    if given is None or isinstance(given, bool | np.bool_):
        return None if given is None or given else False
    if isinstance(name := given, str) and (given := _column(rows.table, name)) is None:
        raise InputError(
            f"texts= names {reprlib.repr(name)}, which is no column of the tasks. Name one, or pass a list."
        )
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


def read_embeddings(given: Any, rows: Rows) -> Embeddings:
    if given is None:
        return None
    count = len(rows.ids.rows)
    if not isinstance(given, str | PathLike):
        vectors = as_vectors(_per_row(given, rows, "embeddings="), count, "embeddings=")
    elif (column := _column(rows.table, name := fspath(given))) is not None:
        vectors = as_vectors(column, count, f"The column {name!r}")
    elif is_vector_file(name):
        vectors = read_vectors(Path(name).expanduser(), count)
    elif isinstance(model := model_named(name, Path()), Path) or isinstance(given, str):
        return model
    else:
        raise InputError(f"embeddings= names {name}, which is no .npy file and no model's folder.")
    return vectors if rows.ids.row_tasks is None else vectors[rows.ids.first_rows]


def _column(table: Any, name: str) -> Any:
    """Of a frame or of records. None if there is no such column."""
    if isinstance(table, list):
        return [row.get(name) for row in table] if any(name in row for row in table) else None
    return table[name] if name in getattr(table, "columns", ()) else None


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
