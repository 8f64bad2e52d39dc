"""Which classes a column of labels holds."""

from collections.abc import Hashable

import numpy as np
import polars as pl

from labelsure.arrays import Ints
from labelsure.codes import SKIPPED, UNASKED
from labelsure.errors import InputError
from labelsure.labels import MAX_LABELS, Labels, spelling
from labelsure.tables.coding import Coded
from labelsure.tables.table import Table, listed

# What R, pandas, Excel and databases write for a missing value. "None" and "N/A" are answers that people give.
GAPS = {"NA", "NaN", "nan", "<NA>", "#N/A", "NULL", "\\N"}


def read_classes(table: Table, tasks: int) -> tuple[list[Hashable], Ints]:
    """The classes in the `label` column, and each row's code."""
    values, rows = Coded.of(table.frame["label"])
    texts = values.cast(pl.String).fill_null("")
    if not table.options.labels:
        _refuse_free_text(table, texts, tasks)
        names, codes = _found(table, texts.to_list(), np.bincount(rows).tolist())
        typed = {} if values.dtype == pl.String else dict(zip(texts, values, strict=True))
        return [typed.get(name, name) for name in names], np.array(codes, np.int32)[rows]

    labels = Labels(table.options.labels)
    gaps = texts.str.strip_chars().is_in(["", *GAPS])
    found = zip((None if value is None else labels.code(value) for value in values), gaps, strict=True)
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
    names: dict[str, str] = {}
    for _, text, key in sorted(zip((-use for use in uses), texts, keys, strict=True)):
        names.setdefault(key, text.strip())
    order = sorted(filter(None, names), key=lambda key: (len(key) * key.isdigit(), key))
    code_of = {key: code for code, key in enumerate(order)}
    return [names[key] for key in order], [code_of.get(key, SKIPPED) for key in keys]


def _refuse_free_text(table: Table, texts: pl.Series, tasks: int) -> None:
    breaks = texts.head(1000).str.count_matches(r"\s+|\p{Han}{2}|\p{Hiragana}{2}").to_numpy()
    wordy = breaks.sum() >= 4 * len(breaks)
    if len(texts) > MAX_LABELS + 1 or (wordy and len(texts) > max(20, tasks / 2)):
        raise InputError(
            f"{table.name} has {len(texts):,} different labels, such as {listed([texts[len(texts) // 2]])}, so that "
            "column looks like free text or ids. Pick the column of classes with --label-column, or, if these are "
            f"the classes, list them with --label (at most {MAX_LABELS:,})."
        )
    several = texts.filter(texts.str.contains(r"""^(\{"choices": *)?\[\s*("[^"]*"|'[^']*')\s*,.*\]\}?$"""))
    if len(several):
        problem = "{} is several labels, and an answer has one. Keep one, or list the classes with --label."
        table.refuse(pl.col("label").is_in(several.implode()), problem, "label")
