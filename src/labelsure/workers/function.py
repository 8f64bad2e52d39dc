"""Workers in this process: a user's function, and a simulated one."""

import sys
import threading
from collections.abc import Iterator
from pkgutil import resolve_name

from labelsure.errors import InputError, RunError
from labelsure.job.naming import Replies, as_list
from labelsure.workers.base import Connector, Context, Reply
from labelsure.workers.specs import Function


class NamedFunctionConnector(Connector):
    def __init__(self, spec: Function, context: Context) -> None:
        job_spec, folder = context.job_spec, context.folder
        self._spec, self._job_spec = spec, job_spec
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
        name, job_spec = self._spec.name, self._job_spec
        try:
            given = as_list(
                self._function([{"task": job_spec.tasks[task], **job_spec.row(task)} for task in tasks]), "It"
            )
        except Exception as error:
            raise RunError(f"The function of {name!r} failed with {error!r}. Mend it, and run again.") from error
        if len(given) != len(tasks):
            raise RunError(f"{name!r} gave {len(given):,} answers to {len(tasks):,} tasks. Return one for each.")
        for task, reply in zip(tasks, given, strict=True):  # one by one, so that those before a bad one are kept
            try:
                [label], [confidence] = Replies.read([reply], job_spec.classes, [name], [job_spec.tasks[task]])
            except InputError as error:
                raise RunError(str(error)) from None
            yield Reply(label, confidence)
