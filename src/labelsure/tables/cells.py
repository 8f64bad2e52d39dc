"""Whether the cells of a label column each hold one class, and not several, JSON or prose."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from labelsure.arrays import Ints
from labelsure.errors import InputError
from labelsure.job.labels import MAX_LABELS, spelling
from labelsure.tables.headers import USUAL, plain
from labelsure.tables.nested import as_cell, parsed
from labelsure.tables.table import Table, listed

_LABEL_KEYS = {"choices", "rating", "value", *" ".join(USUAL["label"]).split()}
_FEW_CLASSES = 100  # among more, a long name that is used once is ordinary
_PROSE = 8  # words


def unwrapped(texts: pl.Series) -> pl.Series:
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


def check_cells(table: Table, texts: pl.Series, rows: Ints, tasks: int) -> None:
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
