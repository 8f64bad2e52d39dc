"""Amounts and confidences as people write them."""

import re
import unicodedata
from decimal import Decimal

import numpy as np
import polars as pl

from labelsure.arrays import Floats
from labelsure.errors import InputError
from labelsure.tables.table import LINE, Table, cell, count, listed

_AMOUNT = re.compile(r"(?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3})?(\+?[\d.,]*\d\.?(?:[eE][-+]?\d{1,3})?)(?:[$€£¥₹]|[A-Z]{3})?")


def amount(text: str, decimal: str | None) -> Decimal:
    """Read "0.05", "0,05", "$1,200.50" or "2E-04" exactly. Refuse "1,250" unless the decimal mark is known."""
    if not (match := _AMOUNT.fullmatch(re.sub(r"[\s'\u2019]", "", unicodedata.normalize("NFKC", text)))):
        raise InputError("{} is not an amount. Write a number, 0 or more, such as 0.05.")
    values = {mark: value for mark in decimal or ".," if (value := _read(match[1], mark)) is not None}
    if not values:
        raise InputError(f"{{}} is not a number. Write one such as 0{decimal or '.'}05.")
    if len(set(values.values())) > 1:
        raise InputError(f"{{}} could be {values[',']} or {values['.']}. Pass --decimal ',' or --decimal '.'.")
    return values.popitem()[1]


def _read(number: str, mark: str) -> Decimal | None:
    group = "," if mark == "." else "."
    if not re.fullmatch(rf"\+?(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{mark}]\d*)?([eE].*)?", number):
        return None
    return Decimal(number.replace(group, "").replace(mark, "."))


def decimal_mark(texts: list[str]) -> str | None:
    """The one mark under which all of a column's amounts can be read."""
    numbers = [re.sub(r"[^\d.,]", "", text) for text in texts]
    marks = [mark for mark in ".," if all(_read(number, mark) is not None for number in numbers if number.strip(".,"))]
    return marks[0] if len(marks) == 1 else None


def confidences(table: Table) -> Floats:
    """The `confidence` column, as 0.9, 0,9 or 90%. It is optional, so what cannot be used is left out, with a note."""
    missing = np.full(len(table.frame), np.nan, np.float32)
    if "confidence" not in table.columns:
        return missing
    text = cell("confidence")
    number = text.str.strip_chars_end("% \xa0").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    rows = table.frame.select(LINE, text=text, number=number / pl.when(text.str.ends_with("%")).then(100).otherwise(1))
    if len(bad := rows.filter(~pl.col("number").fill_nan(None).is_between(0, 1))):  # then all may be on another scale
        table.note(f"left out all confidences: {bad['text'][0]} in {table.unit} {bad[LINE][0]} is not from 0 to 1.")
        return missing
    if len(bad := rows.filter(pl.col("number").is_null() & (pl.col("text") != ""))):
        example = f"{listed([bad['text'][0]])} in {table.unit} {bad[LINE][0]}"
        table.note(f"left out {count(len(bad), 'confidence')} with no number, such as {example}.")
    return rows["number"].cast(pl.Float32).to_numpy()
