"""Which classes a column of labels holds."""

from collections.abc import Hashable

import numpy as np
import polars as pl

from labelsure.arrays import Ints
from labelsure.codes import SKIPPED, UNASKED
from labelsure.errors import InputError
from labelsure.job.labels import Labels, spelling
from labelsure.tables.cells import check_cells, unwrapped
from labelsure.tables.coding import Coded
from labelsure.tables.table import Table, listed

# What R, pandas, Excel and databases write for a missing value. "None" and "N/A" are answers that people give.
GAPS = {"NA", "NaN", "nan", "<NA>", "#N/A", "NULL", "\\N"}
_FLAG_TO_DIGIT = {"true": "1", "false": "0"}


def read_classes(table: Table, tasks: int) -> tuple[list[Hashable], Ints]:
    """The classes in the `label` column, and each row's code."""
    values, rows = Coded.of(table.frame["label"])
    texts = unwrapped(values.cast(pl.String).fill_null(""))
    if not table.options.labels:
        check_cells(table, texts, rows, tasks)
        names, codes = _found(table, texts.to_list(), np.bincount(rows).tolist())
        typed = {} if values.dtype == pl.String else dict(zip(texts, values, strict=True))
        return [typed.get(name, name) for name in names], np.array(codes, np.int32)[rows]

    labels = Labels(table.options.labels)
    gaps = texts.str.strip_chars().is_in(["", *GAPS])
    whole = (None if value is None else labels.code(value) for value in values)
    found = zip(
        (labels.code(text) if code is None else code for code, text in zip(whole, texts, strict=True)),
        gaps,
        strict=True,
    )
    label = np.array([(SKIPPED if gap else UNASKED) if code is None else code for code, gap in found], np.int32)[rows]
    table.refuse(pl.Series(label == UNASKED), f"{{}} is not one of the labels ({labels}). Mend or add it.", "label")
    return labels.names, label


def _found(table: Table, texts: list[str], uses: list[int]) -> tuple[list[Hashable], list[int]]:
    """Each class is named by its most common spelling."""
    keys = list(map(spelling, texts))
    if marks := sorted(GAPS.intersection(texts)):
        others = [key for key, text in zip(keys, texts, strict=True) if key and text not in GAPS]
        gaps = bool(others) and all(key.lstrip("-").isdigit() for key in others)
        table.note(
            f"read {listed(marks)} as {'no label' if gaps else 'a class'}. If it is not, list the classes with --label."
        )
        keys = ["" if gaps and text in GAPS else key for key, text in zip(keys, texts, strict=True)]
    keys = _one_way_to_say_yes(table, keys)
    names: dict[str, str] = {}
    for _, text, key in sorted(zip((-use for use in uses), texts, keys, strict=True)):
        names.setdefault(key, text.strip())
    order = sorted(filter(None, names), key=lambda key: (len(key) * key.isdigit(), key))
    code_of = {key: code for code, key in enumerate(order)}
    return [names[key] for key in order], [code_of.get(key, SKIPPED) for key in keys]


def _one_way_to_say_yes(table: Table, keys: list[str]) -> list[str]:
    """Programs write the same flag as True or as 1. Among other classes, only the user can say what is meant."""
    used = set(keys) - {""}
    if used & {*_FLAG_TO_DIGIT} and used & {"0", "1"}:
        if used <= {*_FLAG_TO_DIGIT, "0", "1"}:
            table.note("read True as the class 1, and False as 0.")
            return [_FLAG_TO_DIGIT.get(key, key) for key in keys]
        raise InputError(
            f"{table.name} mixes True or False with 1 or 0 and other labels. Write each class one way, or, if they "
            "differ, list the classes with --label."
        )
    if {"yes", "no"} <= used and any(pair <= used for pair in ({"true", "false"}, {"1", "0"}, {"y", "n"})):
        raise InputError(
            f"{table.name} seems to say yes and no in several ways: {listed(sorted(used))}. Write each class one way, "
            "or, if they differ, list the classes with --label."
        )
    return keys
