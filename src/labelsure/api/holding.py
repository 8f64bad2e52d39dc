"""The answers that a user already holds, from rows or from a table, in a job's codes."""

import reprlib
import warnings
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import SKIPPED
from labelsure.errors import InputError
from labelsure.job.labels import Labels
from labelsure.job.naming import Replies, Tasks
from labelsure.job.worker import Answer
from labelsure.results.continuation import Continuation, ExpertAnswer


class Held(NamedTuple):
    names: list[str]  # of the workers
    tasks: Ints
    workers: Ints  # codes into `names`
    labels: Ints
    confidences: Floats
    continuations: list[Continuation]  # of the runs that the answers came from

    @classmethod
    def read(cls, answers: Any, tasks: Tasks, labels: Labels, expert: str) -> "Held":
        if isinstance(answers, str | PathLike) or (hasattr(answers, "shape") and not isinstance(answers, np.ndarray)):
            return _from_table(answers, tasks, labels, expert)
        return _from_rows(() if answers is None else answers, tasks, labels, expert)


def _from_rows(answers: Any, tasks: Tasks, labels: Labels, expert: str) -> Held:
    try:
        rows = [row if isinstance(row, Answer) else Answer(*row) for row in answers]
        named, workers = [row.task for row in rows], [row.worker for row in rows]
        codes, name_to_code = tasks.codes(named), {name: code for code, name in enumerate(dict.fromkeys(workers))}
    except TypeError:
        raise InputError("answers= must be rows of (task, worker, label), with a confidence if there is one.") from None
    if (codes < 0).any():
        task = reprlib.repr(named[int(codes.argmin())])
        raise InputError(f"answers= has the task {task}, which is not among the tasks. Add it, or drop its rows.")
    replies = Replies.read([row[2:] for row in rows], labels, workers, named)
    places = np.array([name_to_code[name] for name in workers], np.int32)
    found = dict.fromkeys(row.continuation for row in rows if isinstance(row, ExpertAnswer) and row.continuation)
    skips = np.array([isinstance(row, ExpertAnswer) for row in rows], bool)
    return _without_blanks(Held(list(name_to_code), codes, places, *replies, list(found)), expert, skips)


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
    return _without_blanks(Held(table.workers, table.task, table.worker, table.label, table.confidence, []), expert)


def _without_blanks(held: Held, expert: str, real_skips: Flags | bool = False) -> Held:
    """A blank may only mean "not yet". Taken for the expert's skip, it would settle the task with no label."""
    kept = real_skips | (held.labels != SKIPPED) | np.array([name != expert for name in held.names], bool)[held.workers]
    return Held(
        held.names, held.tasks[kept], held.workers[kept], held.labels[kept], held.confidences[kept], held.continuations
    )


def _for_python(message: str) -> str:
    hint = " In Python, such options go in answers=labelsure.tables.read_answers(source, ReadOptions(...))."
    return message + hint * (" --" in message)
