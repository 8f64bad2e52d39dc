"""Tables with one row for each worker or task."""

from collections.abc import Sequence
from decimal import Decimal

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.coding import matches
from labelsure.tables.headers import plain
from labelsure.tables.numbers import amount, decimal_mark
from labelsure.tables.options import DEFAULTS, ReadOptions, Source
from labelsure.tables.reading import read_table
from labelsure.tables.table import LINE


def read_prices(source: Source, options: ReadOptions = DEFAULTS, workers: Sequence[str] = ()) -> dict[str, Decimal]:
    """Each worker's price for one answer. A name that only looks like one of `workers` is written as it is there."""
    table = read_table(source, options).as_text().unless_absent("worker")
    table = table.pick(worker=table.need("worker"), price=table.need("price"))
    table.check_ids("worker")
    texts = table.frame["price"].fill_null("").to_list()
    mark = options.decimal or decimal_mark(texts) or (None if "," in "".join(texts) else table.decimal)
    prices: dict[str, Decimal] = {}
    for worker, text, line in zip(table.frame["worker"], texts, table.frame[LINE], strict=True):
        try:
            price = amount(text, mark)
        except InputError as error:
            table.refuse(pl.col(LINE) == line, str(error), "price")
        if prices.setdefault(worker, price) != price:
            table.refuse(pl.col("worker") == worker, "the worker {} has two prices. Keep one.", "worker")
    found = matches(pl.Series(list(prices), dtype=pl.String), pl.Series(workers, dtype=pl.String))
    return {name if i < 0 else workers[i]: prices[name] for name, i in zip(prices, found.tolist(), strict=True)}


def read_tasks(source: Source, options: ReadOptions = DEFAULTS) -> pl.DataFrame:
    """A `task` column of distinct ids, then the table's other columns under their own names. Empty cells are ""."""
    table = read_table(source, options).as_text()
    ids = table.need("task")
    others = [
        column for column in table.frame if column.name != "task" and (column.name != ids or plain(ids) != "task")
    ]
    table = table.holding(pl.DataFrame([table.frame[ids].alias("task"), *others]))
    if table.frame.is_empty():
        raise InputError(f"{table.name} has no tasks. Add a row for each.")
    table.check_ids("task")
    table.refuse(pl.col("task").is_duplicated(), "the task {} is listed more than once. Keep one row of each.", "task")
    return table.frame.drop(LINE).fill_null("")
