"""Ids as integer codes, which no order of the rows can change."""

from typing import NamedTuple

import numpy as np
import polars as pl

from labelsure.arrays import Ints


class Coded(NamedTuple):
    names: pl.Series  # distinct, and null if any cell is
    codes: Ints

    @classmethod
    def of(cls, column: pl.Series) -> "Coded":
        """Shorter names come first, so that 9 is before 10, and item-9 before item-10."""
        text = pl.first().cast(pl.String)
        names = column.unique().to_frame().sort(text.str.len_bytes(), text).to_series()
        return cls(names, places(column, names))


def places(ids: pl.Series, names: pl.Series) -> Ints:
    """Each id's place among the distinct `names`, or -1."""
    numbered = names.to_frame("id").with_row_index("place")
    found = ids.to_frame("id").join(numbered, on="id", how="left", maintain_order="left", nulls_equal=True)
    return found["place"].cast(pl.Int32).fill_null(-1).to_numpy(writable=True)


def look(ids: pl.Series) -> pl.Series:
    """What a reader sees of an id: not its outer spaces, nor how its accents are stored."""
    return ids.str.strip_chars().str.normalize("NFC")


def matches(ids: pl.Series, names: pl.Series) -> Ints:
    """`places` across two files: an id that is not there may match the one unmatched name that is another way to
    write it, such as "12.0" for "12".
    """
    found = places(ids, names)
    if (found < 0).any():
        sides = (ids, found < 0), (names, np.isin(np.arange(len(names)), found, invert=True))
        ours, theirs = (
            look(side).str.replace(r"^(-?\d+)\.0$", "$1").to_frame("key").with_row_index().filter(free)
            for side, free in sides
        )
        pairs = ours.unique("key", keep="none").join(theirs.unique("key", keep="none"), on="key")
        found[pairs["index"].to_numpy()] = pairs["index_right"].to_numpy()
    return found


def merge_lookalikes(ids: Coded, other: Ints) -> Coded:
    """Make one id, in its most common form, of those that look alike.

    They stay apart if two of them occur with the same code in `other`: nobody answers a task twice.
    """
    if ids.names.dtype != pl.String or (looks := look(ids.names)).equals(ids.names):
        return ids
    rows = pl.DataFrame({"look": Coded.of(looks).codes[ids.codes], "code": ids.codes, "other": other})
    apart = (pl.col("code").n_unique().over("look", "other") > 1).any().over("look")
    rows = rows.with_columns(apart=apart, uses=pl.len().over("code"))
    commonest = pl.col("code").sort_by("uses", "code", descending=[True, False]).first().over("look")
    return Coded.of(ids.names.gather(rows.select(pl.when("apart").then("code").otherwise(commonest)).to_series()))
