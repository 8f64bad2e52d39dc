"""Ids and labels as integer codes, which no order of the rows can change."""

import polars as pl

from labelsure.arrays import Ints
from labelsure.codes import SKIPPED
from labelsure.labels import spelling


def distinct(ids: pl.Series) -> pl.Series:
    """Each id once. Shorter ones come first, so that 9 is before 10, and item-9 before item-10."""
    return ids.unique().to_frame("id").sort(pl.col("id").str.len_bytes(), "id").to_series()


def codes(ids: pl.Series, names: pl.Series) -> Ints:
    """Each id's place in `names`, or -1."""
    places = names.to_frame("id").with_row_index("code")
    found = ids.to_frame("id").join(places, on="id", how="left", maintain_order="left")["code"]
    return found.cast(pl.Int32).fill_null(-1).to_numpy(writable=True)


def classes(labels: pl.Series) -> list[str]:
    """One name for each class: its most common spelling."""
    uses = labels.drop_nulls().alias("label").value_counts().sort("count", "label", descending=[False, True])
    names = {spelling(label): label.strip() for label in uses["label"]}
    return [names[key] for key in sorted(names, key=lambda key: (len(key) * key.isdigit(), key)) if key]


def class_codes(labels: pl.Series, code_of: dict[str, int]) -> Ints:
    return labels.replace_strict(code_of, default=SKIPPED, return_dtype=pl.Int32).to_numpy(writable=True)
