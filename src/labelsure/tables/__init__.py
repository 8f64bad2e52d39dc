"""The only place that reads or writes users' tables. Cells are text, so ids stay exactly as written."""

from labelsure.tables.answers import Answers, read_answers
from labelsure.tables.batches import SKIP, BatchRow, read_batch, write_batch
from labelsure.tables.held import read_held
from labelsure.tables.options import ReadOptions, Source
from labelsure.tables.prices import read_prices
from labelsure.tables.tasks import Tasks, read_tasks, read_tasks_to_show
from labelsure.tables.truth import Truth, read_truth, with_truth
from labelsure.tables.writing import write_table

__all__ = [
    "SKIP",
    "Answers",
    "BatchRow",
    "ReadOptions",
    "Source",
    "Tasks",
    "Truth",
    "read_answers",
    "read_batch",
    "read_held",
    "read_prices",
    "read_tasks",
    "read_tasks_to_show",
    "read_truth",
    "with_truth",
    "write_batch",
    "write_table",
]
