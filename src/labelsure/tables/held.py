"""Recorded answers in the codes of a job, whose tasks and labels need not be text."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from labelsure.codes import SKIPPED
from labelsure.errors import InputError
from labelsure.job.labels import Labels
from labelsure.tables.answers import Answers
from labelsure.tables.coding import matches
from labelsure.tables.table import listed


def read_held(answers: Answers, tasks: Sequence[Hashable], labels: Labels) -> Answers:
    """A job's task matches the id that it prints as."""
    ids = pl.Series(list(map(str, tasks)), dtype=pl.String)
    if alike := ids.filter(ids.is_duplicated()).to_list():
        raise InputError(f"Several tasks print as {listed(alike[:1])}, so a table cannot tell them apart. Rename one.")
    task = matches(answers.tasks, ids)
    if unknown := answers.tasks.filter(task < 0).to_list():
        raise InputError(f"Some answers are to tasks that the job lacks: {listed(unknown, 3)}. Add or drop those.")
    label = list(map(labels.code, answers.labels))
    if unknown := [name for name, code in zip(answers.labels, label, strict=True) if code is None]:
        raise InputError(f"Some answers are {listed(unknown, 3)}, which the labels ({labels}) lack. Mend or add them.")
    codes = np.array([*label, SKIPPED], np.int32)
    return replace(answers, task=task[answers.task], tasks=ids, label=codes[answers.label], labels=labels.names)
