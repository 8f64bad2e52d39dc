"""The answers that a program already holds, from rows or from a table, in a job's codes."""

import reprlib
import warnings
from collections.abc import Iterable
from os import PathLike
from typing import Any

import numpy as np

from labelsure.errors import InputError, reword_options
from labelsure.job.ids import Ids
from labelsure.job.labels import Labels
from labelsure.job.replies import Replies
from labelsure.job.worker import Answer
from labelsure.live.control.held import HeldAnswers
from labelsure.results.continuation import Continuation, ExpertAnswer


def read_held(answers: Any, ids: Ids, labels: Labels, expert: str) -> tuple[HeldAnswers, list[Continuation]]:
    """Also return the audits of the runs that the answers came from."""
    if isinstance(answers, str | PathLike) or (hasattr(answers, "shape") and not isinstance(answers, np.ndarray)):
        return _from_table(answers, ids, labels, expert), []
    try:
        rows = [row if isinstance(row, Answer) else Answer(*row) for row in (() if answers is None else answers)]
        named, workers = [row.task for row in rows], [row.worker for row in rows]
        tasks, name_to_place = ids.codes(named), {name: place for place, name in enumerate(dict.fromkeys(workers))}
    except TypeError:
        raise InputError("answers= must be rows of (task, worker, label), with a confidence if there is one.") from None
    if (tasks < 0).any():
        task = reprlib.repr(named[int(tasks.argmin())])
        raise InputError(f"answers= has the task {task}, which is not among the tasks. Add it, or drop its rows.")
    if not all(isinstance(name, str) and name.strip() for name in name_to_place):
        raise InputError("In answers=, each worker's name must be some text.")
    replies = Replies.read(given := [row[2:] for row in rows], labels)
    replies.check(given, labels, workers, named)
    places = np.array([name_to_place[name] for name in workers], np.int32)
    held = HeldAnswers(tasks, places, *replies, _names(name_to_place, expert))
    audits = dict.fromkeys(row.continuation for row in rows if isinstance(row, ExpertAnswer) and row.continuation)
    return held.without_blanks(np.array([isinstance(row, ExpertAnswer) for row in rows], bool)), list(audits)


def _from_table(source: Any, ids: Ids, labels: Labels, expert: str) -> HeldAnswers:
    from labelsure import tables  # Polars, which most runs never need

    if not isinstance(source, tables.Answers):
        try:
            source = tables.read_answers(source, tables.ReadOptions(labels=labels.names), allow_empty=True)
        except InputError as error:
            raise InputError(_for_python(str(error))) from None
        for note in source.notes:
            warnings.warn(_for_python(note), stacklevel=4)
    table = tables.read_held(source, distinct := list(ids.id_to_code), labels)
    columns = ids.codes(distinct)[table.task], table.worker, table.label, table.confidence
    return HeldAnswers(*columns, _names(table.workers, expert)).without_blanks()


def _names(workers: Iterable[str], expert: str) -> list[str | None]:
    return [None if name == expert else name for name in workers]


def _for_python(message: str) -> str:
    hint = "In Python, such options go in answers=labelsure.tables.read_answers(source, ReadOptions(...))."
    return reword_options(message, {}, hint)
