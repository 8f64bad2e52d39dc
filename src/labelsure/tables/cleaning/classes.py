"""Which classes a column of labels holds, and whether each cell holds one, and not several, JSON or prose."""

import re
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
import polars as pl

from labelsure.arrays import Ints
from labelsure.codes import SKIPPED, UNASKED
from labelsure.errors import InputError
from labelsure.job.labels import MAX_LABELS, Labels, spelling
from labelsure.tables.cleaning.ids import Coded
from labelsure.tables.headers import USUAL, plain
from labelsure.tables.nested import as_cell, parsed
from labelsure.tables.table import Table, listed

# What R, pandas, Excel and databases write for a missing value. "None" and "N/A" are answers that people give.
GAPS = {"NA", "NaN", "nan", "<NA>", "#N/A", "NULL", "\\N"}
_FLAG_TO_DIGIT = {"true": "1", "false": "0"}
_LABEL_KEYS = {"choices", "rating", "value", *" ".join(USUAL["label"]).split()}
_FEW_CLASSES = 100  # among more, a long name that is used once is ordinary
_PROSE = 8  # words


def read_classes(table: Table, tasks: int) -> tuple[list[Hashable], Ints]:
    """The classes in the `label` column, and each row's code."""
    values, rows = Coded.of(table.frame["label"])
    texts = _unwrapped(values.cast(pl.String).fill_null(""))
    if not table.options.labels:
        _check_cells(table, texts, rows, tasks)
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


def _unwrapped(texts: pl.Series) -> pl.Series:
    """Many tools put a lone choice in a list or an object: ["cat"] and {"choices": ["cat"]} are cat."""
    places = texts.str.contains(r"^\s*[\[{]").arg_true()
    return texts.clone().scatter(places, [as_cell(_inner(parsed(text))) or "" for text in texts.gather(places)])


def _inner(value: Any) -> Any:
    if isinstance(value, list) and len(value) < 2:
        return _inner(value[0]) if value else None
    if isinstance(value, dict) and len(value) == 1:
        [(key, item)] = value.items()
        if plain(str(key)) in _LABEL_KEYS or isinstance(item, list | dict):
            return _inner(item)
    return value


def word_counts(texts: pl.Series) -> Ints:
    breaks = texts.str.strip_chars().str.count_matches(r"\s+|\p{Han}{2}|\p{Hiragana}{2}|\p{Thai}{4}")
    return breaks.to_numpy().astype(np.int32) + 1


def _check_cells(table: Table, texts: pl.Series, rows: Ints, tasks: int) -> None:
    """`texts` are the distinct cells, and `rows` each row's place among them."""
    words, uses = word_counts(texts), np.bincount(rows)
    # Sentences are long, or else hardly ever given twice.
    wordy = words.mean() >= 5 or (words.mean() >= 2.5 and len(texts) > 0.6 * len(rows)) if len(texts) else False
    if len(texts) > MAX_LABELS + 1 or (wordy and len(texts) > max(20, tasks / 2)):
        raise InputError(
            f"{table.name} has {len(texts):,} different labels, such as {listed([texts[len(texts) // 2]])}, so that "
            "column looks like free text or ids. Pick the column of classes with --label-column, or, if these are "
            f"the classes, list them with --label (at most {MAX_LABELS:,})."
        )
    for bad, problem in _faults(texts.to_list(), words, uses):
        if any(bad):
            advice = "If it is one class, list the classes with --label."
            table.refuse(pl.Series(np.array(bad)[rows]), f"{{}} {problem} {advice}", "label")


def _faults(texts: list[str], words: Ints, uses: Ints) -> Iterator[tuple[list[bool], str]]:
    classes = set(map(spelling, texts)) - {""}
    values = list(map(parsed, texts))
    objects = [
        isinstance(value, dict) or bool(re.match(r'\s*(```|\[?\s*\{\s*")', text))
        for text, value in zip(texts, values, strict=True)
    ]
    yield objects, "is JSON, not a class. Put the class in a column of its own, and pick it with --label-column."
    # Among many classes, some such as "Paris, Texas" are bound to be made of others.
    commas = sum("," not in name for name in classes) <= _FEW_CLASSES
    several = [
        isinstance(value, list) or _joins(text, classes, commas=commas)
        for text, value in zip(texts, values, strict=True)
    ]
    yield several, "is several labels, and an answer has one. Keep one, or make a yes-or-no column for each."
    if 0 < len(texts) <= _FEW_CLASSES:
        # A scale's options may be sentences too, but then they are all long, and are used again.
        odd = uses[words <= 3].sum() > uses.sum() / 2 or (uses == 1).sum() > max(3, uses.sum() / 2)
        prose = [
            (odd and length >= _PROSE and used == 1) or (length >= 3 and _is_sentence_on(text, classes))
            for text, length, used in zip(texts, words, uses, strict=True)
        ]
        yield prose, "is free text, not a class. Write only the class, or pick another column with --label-column."


def _joins(text: str, classes: set[str], *, commas: bool) -> bool:
    """Forms join ticked boxes with a line break, a bar, a semicolon or a comma. A class's name may hold the last."""

    def known(marks: str) -> list[bool]:
        parts = list(filter(None, map(spelling, re.split(marks, text.strip("[]{}() ")))))
        return [part in classes for part in parts] if len(parts) > 1 else [False]

    return "\n" in text.strip() or any(known("[|;]")) or (commas and all(known("[,\uff0c\u3001+]")))


def _is_sentence_on(text: str, classes: set[str]) -> bool:
    """Such as "The answer is spam.", where "spam" is a class."""
    own = spelling(text)
    others = (re.search(rf"\b{re.escape(name)}\b", own) for name in classes if name != own)
    return text.rstrip().endswith((".", "!")) and any(others)
