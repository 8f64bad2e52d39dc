"""The answers that a user already holds, from rows or from a table, in a job's codes."""

import reprlib
import warnings
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import SKIPPED
from labelsure.errors import InputError
from labelsure.labels import Labels
from labelsure.naming import Replies, Tasks
from labelsure.worker import Answer


class Held(NamedTuple):
    names: list[str]  # of the workers
    tasks: Ints
    workers: Ints  # codes into `names`
    labels: Ints
    confidences: Floats

    @classmethod
    def read(cls, answers: Any, tasks: Tasks, labels: Labels, expert: str) -> "Held":
        if isinstance(answers, str | PathLike) or (hasattr(answers, "shape") and not isinstance(answers, np.ndarray)):
            return _from_table(answers, tasks, labels, expert)
        return _from_rows(() if answers is None else answers, tasks, labels)


def _from_rows(answers: Any, tasks: Tasks, labels: Labels) -> Held:
    try:
        rows = [Answer(*row) for row in answers]
        named, workers = [row.task for row in rows], [row.worker for row in rows]
        codes, name_to_code = tasks.codes(named), {name: code for code, name in enumerate(dict.fromkeys(workers))}
    except TypeError:
        raise InputError("answers= must be rows of (task, worker, label), with a confidence if there is one.") from None
    if (codes < 0).any():
        task = reprlib.repr(named[int(codes.argmin())])
        raise InputError(f"answers= has the task {task}, which is not among the tasks. Add it, or drop its rows.")
    replies = Replies.read([row[2:] for row in rows], labels, workers, named)
    return Held(list(name_to_code), codes, np.array([name_to_code[name] for name in workers], np.int32), *replies)


def _from_table(source: Any, tasks: Tasks, labels: Labels, expert: str) -> Held:
    from labelsure import tables  # Polars, which most runs never need

    if not isinstance(source, tables.Answers):
        try:
            source = tables.read_answers(source, tables.ReadOptions(labels=labels.names), allow_empty=True)
        except InputError as error:
            raise InputError(_for_python(str(error))) from None
        for note in source.notes:
            warnings.warn(_for_python(note), stacklevel=4)
    table = tables.read_held(source, tasks.names, labels)
    # A blank cell may only mean "not yet". Taken for the expert's skip, it would settle the task with no label.
    blank = (table.label == SKIPPED) & np.array([name == expert for name in table.workers], bool)[table.worker]
    columns = table.task, table.worker, table.label, table.confidence
    return Held(table.workers, *(column[~blank] for column in columns))


def _for_python(message: str) -> str:
    hint = " In Python, such options go in answers=labelsure.tables.read_answers(source, ReadOptions(...))."
    return message + hint * (" --" in message)
