"""Ids: which cells cannot be one, and integer codes for them that no order of the rows can change."""

import math
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labelsure.arrays import Ints
from labelsure.tables.table import Table, cell

_FORMULA_ERRORS = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"]
# 1.23457E+18, 1.2345678901234568e18, 1e+18 and 1234567890123456768.0, but not a hash such as 1e18 or 12e45678.
_FLOAT = r"^-?(\d[.,]\d+[eE]\+?(0?[6-9]|[1-9]\d)|\d[eE]\+(1[1-9]|[2-9]\d)|\d{16,}[.,]0+)$"
_LONG = r"^(\d{16,40}|\d{1,3}([,. ]\d{3}){5,12})$"
_EXPORT_AGAIN = "Export the ids again, as text"


class Coded(NamedTuple):
    names: pl.Series  # distinct, and null if any cell is
    codes: Ints

    @classmethod
    def of(cls, column: pl.Series) -> "Coded":
        """Shorter names come first, so that 9 is before 10, and item-9 before item-10."""
        if column.dtype.is_integer() and column.is_between(0, len(column)).fill_null(False).all():
            values = column.cast(pl.Int64).to_numpy()  # small numbers need no hashing
            used = np.bincount(values) > 0
            return cls(pl.Series(np.flatnonzero(used)), (used.cumsum(dtype=np.int32) - 1)[values])
        names, codes = _numbered(column)
        texts = names.cast(pl.String).fill_null("")
        order = texts.arg_sort().to_numpy()
        order = order[stable_order(texts.str.len_bytes().to_numpy()[order])]
        return cls(names.gather(order), stable_order(order)[codes])


def stable_order(keys: NDArray[Any]) -> Ints:
    """A stable argsort of keys under 2^32. NumPy sorts numbers several times quicker than it sorts indices."""
    packed = keys.astype(np.uint64) << 32
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    return packed.astype(np.int32)


def _numbered(column: pl.Series, seed: int = 0) -> Coded:
    """Group the cells by sorting their hashes, which is far quicker than a hash table of many texts."""
    hashes = column.hash(seed).to_numpy().astype(np.uint32)
    rows = stable_order(hashes)
    new = np.diff(hashes[rows], prepend=~hashes[rows[:1]]) != 0
    codes = np.empty(len(column), np.int32)
    codes[rows] = new.cumsum(dtype=np.int32) - 1
    names = column.gather(rows[new])
    if len(collided := names.gather(codes).ne_missing(column).arg_true()):
        more = _numbered(column.gather(collided), seed + 1)
        codes[collided.to_numpy()] = more.codes + len(names)
        names = pl.concat([names, more.names], rechunk=True)
    return Coded(names, codes)


def _visible(ids: pl.Series) -> pl.Series:
    """What a reader sees of an id: not its outer spaces, nor how its accents are stored."""
    return ids.str.strip_chars().str.normalize("NFC")


def matches(ids: pl.Series, names: pl.Series) -> Ints:
    """Each id's place among `names`, or -1. Both are distinct, and come from different files.

    An id that is not there matches an unmatched name that is another way to write it, such as "12.0" for "12".
    """
    joined = ids.to_frame("id").join(names.to_frame("id").with_row_index(), "id", "left", maintain_order="left")
    found = joined["index"].cast(pl.Int32).fill_null(-1).to_numpy(writable=True)
    if (found < 0).any():
        sides = (ids, found < 0), (names, np.isin(np.arange(len(names)), found, invert=True))
        ours, theirs = (
            _visible(side)
            .str.normalize("NFKC")
            .str.replace(r"^(-?\d+)\.0$", "$1")
            .to_frame("key")
            .with_row_index()
            .filter(free)
            for side, free in sides
        )
        pairs = ours.unique("key", keep="none").join(theirs.unique("key", keep="none"), on="key")
        found[pairs["index"].to_numpy()] = pairs["index_right"].to_numpy()
    return found


def merge_lookalikes(ids: Coded, other: Ints) -> Coded:
    """Make one id, in its most common form, of those that look alike.

    They stay apart if two of them occur with the same code in `other`: nobody answers a task twice.
    """
    if ids.names.dtype != pl.String or (looks := _visible(ids.names)).equals(ids.names):
        return ids
    rows = pl.DataFrame({"look": Coded.of(looks).codes[ids.codes], "code": ids.codes, "other": other})
    apart = (pl.col("code").n_unique().over("look", "other") > 1).any().over("look")
    rows = rows.with_columns(apart=apart, uses=pl.len().over("code"))
    commonest = pl.col("code").sort_by("uses", "code", descending=[True, False]).first().over("look")
    return Coded.of(ids.names.gather(rows.select(pl.when("apart").then("code").otherwise(commonest)).to_series()))


def check_ids(table: Table, role: str, distinct: pl.Series | None = None) -> None:
    """Check the column that is named after the role. `distinct` saves a pass over all rows."""
    ids = (table.frame[role] if distinct is None else distinct).to_frame(role).select(cell(role))
    for bad, problem in (
        (cell(role) == "", f"the {role} is blank. Fill it in, or delete the row."),
        (cell(role).is_in(_FORMULA_ERRORS), f"the {role} is {{}}, a spreadsheet's error. Mend its formula."),
        (
            cell(role).str.contains(_FLOAT),
            f"the {role} id {{}} was rounded by a spreadsheet or a float. {_EXPORT_AGAIN}.",
        ),
    ):
        if ids.select(bad.any()).item():
            table.refuse(bad, problem, role)
    long = ids[role].filter(ids[role].str.contains(_LONG)).str.replace_all(r"\D", "").unique().sort()
    if role not in table.named_roles and _all_rounded(list(map(int, long.head(1000)))):
        problem = f"long {role} ids such as {{}} all end as if a spreadsheet or a float had rounded them."
        advice = f"{_EXPORT_AGAIN}. If they are exact, name their column with --{role}-column."
        table.refuse(cell(role).str.contains(_LONG), f"{problem} {advice}", role)


def _all_rounded(ids: list[int]) -> bool:
    """Whether they all fit one way of rounding, and exact ids would do so less than once in 250 times."""
    extra_digits = [max(len(str(number)) - 15, 0) for number in ids]  # a spreadsheet writes zeros there
    if all(number % 10**extra == 0 for number, extra in zip(ids, extra_digits, strict=True)):
        return sum(extra_digits) * math.log2(10) >= 8
    if sum(max(number.bit_length() - 53, 0) for number in ids) < 8:
        return False
    if all(Decimal(repr(float(number))) == number for number in ids):  # as JavaScript writes them
        return True
    # Exact ids that are made of a time and a counter often end in twelve zero bits.
    return all(float(number) == number for number in ids) and any(number % 2**12 for number in ids)
