"""Recorded answers in the codes of a job, whose tasks and labels need not be text."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from labelsure.codes import SKIPPED
from labelsure.errors import InputError
from labelsure.labels import Labels
from labelsure.tables.answers import Answers, read_answers
from labelsure.tables.coding import matches
from labelsure.tables.options import ReadOptions, Source
from labelsure.tables.table import listed


def read_held(source: Source | Answers, tasks: Sequence[Hashable], labels: Labels) -> Answers:
    """A job's task matches the id that it prints as. What was left out is told in warnings."""
    if isinstance(source, Answers):
        answers = source
    else:
        answers = read_answers(source, ReadOptions(labels=labels.names), allow_empty=True)
        for note in answers.notes:
            warnings.warn(note, stacklevel=2)
    ids = pl.Series(list(map(str, tasks)), dtype=pl.String)
    if alike := ids.filter(ids.is_duplicated()).to_list():
        raise InputError(f"Several tasks print as {listed(alike[:1])}, so a table cannot tell them apart. Rename one.")
    task = matches(answers.tasks, ids)
    if unknown := answers.tasks.filter(task < 0).to_list():
        raise InputError(f"answers= has tasks that the job lacks: {listed(unknown, 3)}. Add them, or drop their rows.")
    label = list(map(labels.code, answers.labels))
    if unknown := [name for name, code in zip(answers.labels, label, strict=True) if code is None]:
        raise InputError(f"answers= has {listed(unknown, 3)}, which the labels ({labels}) lack. Mend or add them.")
    codes = np.array([*label, SKIPPED], np.int32)
    return replace(answers, task=task[answers.task], tasks=ids, label=codes[answers.label], labels=labels.names)
