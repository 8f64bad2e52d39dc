"""Tables with one row for each worker or task."""

from decimal import Decimal

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.numbers import amount
from labelsure.tables.options import DEFAULTS, ReadOptions, Source
from labelsure.tables.reading import read_table
from labelsure.tables.table import LINE


def read_prices(source: Source, options: ReadOptions = DEFAULTS) -> dict[str, Decimal]:
    """Each worker's price for one answer."""
    table = read_table(source, options)
    table = table.pick(worker=table.need("worker"), price=table.need("price"))
    table.refuse_blank("worker", "price")
    prices: dict[str, Decimal] = {}
    for worker, text, line in table.frame.iter_rows():
        try:
            price = amount(text, options.decimal or ("." if "." in text and "," not in text else None))
        except InputError as error:
            table.refuse(pl.col(LINE) == line, str(error), "price")
        if prices.setdefault(worker, price) != price:
            table.refuse(pl.col("worker") == worker, "the worker {} has two prices. Keep one.", "worker")
    return prices


def read_tasks(source: Source, options: ReadOptions = DEFAULTS) -> pl.DataFrame:
    """A `task` column of distinct ids, then the file's other columns under their own names. Empty cells are ""."""
    table = read_table(source, options)
    ids = table.need("task")
    table = table.holding(table.frame.select(table.frame[ids].alias("task"), pl.exclude("task")))
    table.refuse_blank("task")
    table.refuse(pl.col("task").is_duplicated(), "the task {} is listed more than once. Keep one row of each.", "task")
    return table.frame.drop(LINE).fill_null("")
