"""The only place that reads or writes users' tables. Cells are text, so ids stay exactly as written.

schemas    the tables that labelsure knows: answers, tasks, truth, prices and batch files
layouts    the ways in which a table can hold answers: wide, in lists, or as a platform exports them
cleaning   from cells to ids, classes and numbers
formats    from files and frames to cells, and back
"""

from labelsure.tables.formats.decoding import WINDOWS_ENCODINGS
from labelsure.tables.formats.reading import read_table
from labelsure.tables.formats.writing import write_table
from labelsure.tables.headers import find_column, plain
from labelsure.tables.options import ReadOptions, Source
from labelsure.tables.schemas.answers import Answers, read_answers, read_held
from labelsure.tables.schemas.batches import SKIP, BatchRow, read_batch, write_batch
from labelsure.tables.schemas.prices import read_prices
from labelsure.tables.schemas.tasks import Tasks, read_tasks, read_tasks_to_show
from labelsure.tables.schemas.texts import read_texts
from labelsure.tables.schemas.truth import Truth, read_truth, with_truth
from labelsure.tables.table import count, listed

__all__ = [
    "SKIP",
    "WINDOWS_ENCODINGS",
    "Answers",
    "BatchRow",
    "ReadOptions",
    "Source",
    "Tasks",
    "Truth",
    "count",
    "find_column",
    "listed",
    "plain",
    "read_answers",
    "read_batch",
    "read_held",
    "read_prices",
    "read_table",
    "read_tasks",
    "read_tasks_to_show",
    "read_texts",
    "read_truth",
    "with_truth",
    "write_batch",
    "write_table",
]
