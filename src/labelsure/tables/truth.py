"""The expert's labels, and recorded answers lined up with them."""

from typing import NamedTuple

import numpy as np
import polars as pl

from labelsure.arrays import Ints
from labelsure.codes import SKIPPED
from labelsure.errors import InputError
from labelsure.labels import spelling
from labelsure.tables import coding
from labelsure.tables.answers import Answers
from labelsure.tables.options import DEFAULTS, ReadOptions, Source
from labelsure.tables.reading import read_table
from labelsure.tables.table import blank, count, listed


class Truth(NamedTuple):
    frame: pl.DataFrame  # the text columns task and label, one row for each task
    notes: list[str]


def read_truth(source: Source, options: ReadOptions = DEFAULTS) -> Truth:
    table = read_table(source, options)
    table = table.pick(task=table.need("task"), label=table.find("truth") or table.need("label"))
    table.refuse_blank("task")
    table = table.without(blank(pl.col("label")), "row", "with no label")
    return Truth(table.frame.select("task", "label").unique("task"), table.notes)


def with_truth(answers: Answers, truth: Truth) -> tuple[Answers, Ints]:
    """The answers, coded again over the truth's tasks and the classes of both, and each task's true class.

    Answers to tasks without a true label are left out, and counted in the notes.
    """
    tasks = coding.distinct(truth.frame["task"])
    task = coding.codes(answers.tasks, tasks)[answers.task]
    kept = task >= 0
    if not kept.any():
        raise InputError(
            f"The answers and the truth share no task: one has {listed(answers.tasks.head(3).to_list())}, the other "
            f"{listed(tasks.head(3).to_list())}. Write the ids alike in both, or pick them with --task-column."
        )
    labels = list(answers.labels)
    keys = {spelling(label): code for code, label in enumerate(labels)}
    true = coding.classes(truth.frame["label"])
    if not keys.keys() & map(spelling, true):
        raise InputError(
            f"The answers and the truth share no class: one has {listed(list(map(str, labels)), 5)}, the other "
            f"{listed(true, 5)}. Write the labels alike in both, or pick them with --label-column and --truth-column."
        )
    labels += [label for label in true if spelling(label) not in keys]
    keys = {spelling(label): code for code, label in enumerate(labels)}
    code_of = {label: keys[spelling(label)] for label in truth.frame["label"].unique()}
    right = np.full(len(tasks), SKIPPED, np.int32)
    right[coding.codes(truth.frame["task"], tasks)] = coding.class_codes(truth.frame["label"], code_of)
    notes = answers.notes + truth.notes
    if left := int((~kept).sum()):
        notes.append(f"Left out {count(left, 'answer')} to tasks that have no true label.")
    columns = task[kept], answers.worker[kept], answers.label[kept], answers.confidence[kept]
    return Answers(*columns, tasks, answers.workers, labels, notes), right
