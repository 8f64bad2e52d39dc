"""What each worker charges."""

from collections.abc import Sequence
from decimal import Decimal

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.cleaning.ids import check_ids, matches
from labelsure.tables.cleaning.numbers import amount, decimal_mark
from labelsure.tables.formats.reading import read_table
from labelsure.tables.options import DEFAULTS, ReadOptions, Source
from labelsure.tables.table import LINE


def read_prices(source: Source, options: ReadOptions = DEFAULTS, workers: Sequence[str] = ()) -> dict[str, Decimal]:
    """Each worker's price for one answer. A name that only looks like one of `workers` is written as it is there."""
    table = read_table(source, options).as_text().unless_absent("worker")
    table = table.pick(worker=table.need("worker"), price=table.need("price"))
    check_ids(table, "worker")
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
