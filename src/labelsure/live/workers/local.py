"""Workers in this process: a user's function, and a simulated one."""

import random
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

from labelsure import tables
from labelsure.errors import InputError, RunError
from labelsure.live.columns import find_column
from labelsure.live.specs import Function, Simulated
from labelsure.live.terms import Terms
from labelsure.live.workers.base import Machine, Reply
from labelsure.naming import Replies, as_list
from labelsure.tables import decoding


class FunctionWorker(Machine):
    def __init__(self, spec: Function, folder: Path, terms: Terms) -> None:
        self._spec, self._terms = spec, terms
        self.batch_size, self.concurrency = spec.batch_size, spec.concurrency
        if str(folder.resolve()) not in sys.path:
            sys.path.append(str(folder.resolve()))
        try:
            self._function = resolve_name(spec.function)
        except Exception as error:
            raise InputError(
                f"Cannot import {spec.function} for {spec.name!r}: {error!r}. Put it in {folder}, or install it."
            ) from error

    def answer(self, tasks: list[int], stopping: threading.Event) -> Iterator[Reply]:
        name, terms = self._spec.name, self._terms
        try:
            given = as_list(self._function([{"task": terms.tasks[task], **terms.row(task)} for task in tasks]), "It")
        except Exception as error:
            raise RunError(f"The function of {name!r} failed with {error!r}. Mend it, and run again.") from error
        if len(given) != len(tasks):
            raise RunError(f"{name!r} gave {len(given):,} answers to {len(tasks):,} tasks. Return one for each.")
        for task, reply in zip(tasks, given, strict=True):  # one by one, so that those before a bad one are kept
            try:
                [label], [confidence] = Replies.read([reply], terms.classes, [name], [terms.tasks[task]])
            except InputError as error:
                raise RunError(str(error)) from None
            yield Reply(label, confidence)


class SimulatedWorker(Machine):
    """Copies a column of the tasks file, with mistakes at random."""

    batch_size = 10_000

    def __init__(self, spec: Simulated, tasks_file: Path, terms: Terms, options: tables.ReadOptions) -> None:
        tasks = tables.read_tasks_to_show(tasks_file, options, decoding.WINDOWS)  # it shows nothing
        column = find_column(tasks.frame, spec.truth)
        task_to_text = {} if column is None else dict(zip(tasks.ids, column, strict=True))
        truth = [terms.classes.code(task_to_text.get(task, "")) for task in terms.tasks]
        if None in truth:
            raise InputError(
                f"{spec.name!r} is simulated, so {tasks_file.name} needs a label in each row of a column "
                f"{spec.truth!r}. For real tasks, put a real worker in its place."
            )
        self._truth = [code or 0 for code in truth]
        self._spec, self._labels = spec, len(terms.labels)

    def answer(self, tasks: list[int], stopping: threading.Event) -> Iterator[Reply]:
        for task in tasks:
            slip = 0 if random.random() < self._spec.accuracy else random.randrange(1, self._labels)
            yield Reply((self._truth[task] + slip) % self._labels)
