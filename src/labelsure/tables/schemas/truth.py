"""The expert's labels, and recorded answers lined up with them."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import polars as pl

from labelsure.arrays import Ints
from labelsure.codes import SKIPPED
from labelsure.errors import InputError
from labelsure.job.labels import spelling
from labelsure.tables.cleaning.classes import read_classes
from labelsure.tables.cleaning.ids import Coded, check_ids, matches
from labelsure.tables.formats.reading import read_table
from labelsure.tables.options import DEFAULTS, ReadOptions, Source
from labelsure.tables.schemas.answers import Answers
from labelsure.tables.table import count, listed


class Truth(NamedTuple):
    tasks: pl.Series
    label: Ints  # each task's, as a code into `labels`
    labels: list[Hashable]
    notes: list[str]


def read_truth(source: Source, options: ReadOptions = DEFAULTS) -> Truth:
    """A task may have many rows, so the table can be the answers' own, with a column of true labels."""
    table = read_table(source, options).as_text().unless_absent("task", "label")
    table = table.pick(task=table.need("task"), label=table.find("truth") or table.need("label"))
    check_ids(table, "task")
    labels, label = read_classes(table, table.frame["task"].n_unique())
    table = table.holding(table.frame.with_columns(code=pl.Series(label)))
    table = table.without(pl.col("code") == SKIPPED, "row", "with no label")
    if table.frame.is_empty():
        raise InputError(f"{table.name} has no labels. Check that it is the right file.")
    tasks, label = Coded.of(table.frame["task"]), table.frame["code"].to_numpy()
    true = np.empty(len(tasks.names), np.int32)
    true[tasks.codes] = label
    disputed = np.isin(tasks.codes, tasks.codes[true[tasks.codes] != label])
    table.refuse(pl.Series(disputed), "the task {} has two true labels. Keep one.", "task")
    return Truth(tasks.names, true, labels, table.notes)


def with_truth(answers: Answers, truth: Truth) -> tuple[Answers, Ints]:
    """The answers, coded again over the truth's tasks and the classes of both, and each task's true class.

    Answers to tasks without a true label are left out, and counted in the notes.
    """
    task = matches(answers.tasks, truth.tasks)[answers.task]
    kept = task >= 0
    if not kept.any():
        raise InputError(
            f"The answers and the truth share no task: one has {listed(answers.tasks.head(3).to_list())}, the other "
            f"{listed(truth.tasks.head(3).to_list())}. Write the ids alike in both, or pick them with --task-column."
        )
    labels, label = answers.labels, truth.label
    if truth.labels != labels:
        known = set(map(spelling, labels))
        if known.isdisjoint(map(spelling, truth.labels)):
            raise InputError(
                f"The answers and the truth share no class: one has {listed(labels, 5) or 'none'}, the other "
                f"{listed(truth.labels, 5)}. Write them alike in both, or pick them with --truth-column."
            )
        labels = labels + [name for name in truth.labels if spelling(name) not in known]
        code_of = {spelling(name): code for code, name in enumerate(labels)}
        label = np.array([code_of[spelling(name)] for name in truth.labels], np.int32)[label]
    notes = answers.notes + truth.notes
    if left := int((~kept).sum()):
        notes.append(f"Left out {count(left, 'answer')} to tasks that have no true label.")
    columns = task[kept], answers.worker[kept], answers.label[kept], answers.confidence[kept]
    return Answers(*columns, truth.tasks, answers.workers, labels, notes), label
