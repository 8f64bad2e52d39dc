"""The texts of a recorded job's tasks."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from labelsure.arrays import Ints
from labelsure.errors import InputError
from labelsure.job.prose import is_prose
from labelsure.tables.cleaning.ids import matches
from labelsure.tables.headers import find_column
from labelsure.tables.options import ReadOptions, Source
from labelsure.tables.schemas.tasks import read_tasks
from labelsure.tables.schemas.truth import Truth
from labelsure.tables.table import listed


class Texts(NamedTuple):
    columns: dict[str, list[str]]  # in the order of the truth's tasks
    places: Ints  # of those tasks, among the table's rows
    rows: int


def read_texts(source: Source, truth: Truth, options: ReadOptions, names: Sequence[str] = ()) -> Texts:
    """The columns of these names. Without any: the one named text, or else all that hold prose and no labels."""
    table = read_tasks(source, options)
    places = matches(truth.tasks, table["task"])
    if missing := truth.tasks.filter(places < 0).to_list():
        raise InputError(f"The tasks lack {listed(missing, 3)}, which the truth has. Add a row for each.")
    frame, columns = table[places], []
    for name in names:
        if (column := find_column(frame, name)) is None:
            raise InputError(f"The tasks have no column {name!r}, but {listed(frame.columns)}. Check --text-column.")
        columns.append(column)
    columns = columns or _likely_text(frame, len(truth.labels))
    return Texts({column.name: column.to_list() for column in columns}, places, len(table))


def _likely_text(frame: pl.DataFrame, classes: int) -> list[pl.Series]:
    """A column of few values may hold the truth, or a worker's answers. The ids count only if no other column does."""
    if (text := find_column(frame, "text")) is not None and is_prose(text.to_list()):
        return [text]
    prose = [column for column in frame if column.n_unique() > 2 * classes and is_prose(column.to_list())]
    return [column for column in prose if not column.equals(frame["task"])] or prose[:1]
