"""A user's Python function as a worker, whether a program passes it or campaign.toml names it."""

import inspect
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from functools import cache, partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from labelsure.codes import OPEN, UNASKED
from labelsure.errors import InputError, RunError
from labelsure.job.labels import Labels
from labelsure.job.replies import Replies, as_replies, check_count
from labelsure.workers.base import Connector, Context, Reply
from labelsure.workers.specs import Function

_ONE_LOOP = threading.Lock()


class FunctionConnector(Connector):
    def __init__(
        self, name: str, function: Callable[[list[Any]], Any], inputs: Callable[[list[int]], list[Any]], labels: Labels
    ) -> None:
        """`inputs` gives what the function takes for each task."""
        self._name, self._function, self._inputs, self._labels = name, function, inputs, labels

    def answer(self, tasks: list[int], stopping: threading.Event) -> Iterator[Reply]:
        replies, error = self.call(tasks)
        for label, confidence in zip(replies.labels.tolist(), replies.confidences.tolist(), strict=True):
            yield Reply(OPEN, cost=0) if label == UNASKED else Reply(label, confidence)
        if error:
            raise error

    def call(self, tasks: list[int]) -> tuple[Replies, BaseException | None]:
        """The replies to the first so many tasks, which are kept even if there is also an error."""
        given: list[Any] = []
        error: BaseException | None = None
        try:
            self._collect(self._function(self._inputs(tasks)), given)
        except Exception as cause:
            error = RunError(f"The function of {self._name!r} raised {cause!r}. Mend it, and run again.")
            error.__cause__ = cause
        except BaseException as interrupt:
            error = interrupt
        replies = Replies.read(given[: len(tasks)], self._labels)
        try:
            if error is None and len(given) != len(tasks):  # such replies cannot be matched to their tasks
                replies = Replies.read([], self._labels)
                check_count(self._name, given, tasks)
            if error is None and (replies.labels == UNASKED).any():
                replies.check(given, self._labels, [self._name] * len(tasks), self._inputs(tasks))
        except InputError as fault:
            error = RunError(str(fault))
        return replies, error

    def _collect(self, returned: Any, given: list[Any]) -> None:
        if inspect.isawaitable(returned) or isinstance(returned, AsyncIterator):
            with _ONE_LOOP:
                submit = _start_event_loop()
            returned = submit(_awaited(returned, given)).result()
        # scikit-learn's columns are in its own order, which need not be that of the labels.
        classes = getattr(getattr(self._function, "__self__", None), "classes_", None)
        if classes is not None and isinstance(returned, np.ndarray) and returned.ndim == 2:
            returned = zip(np.asarray(classes)[returned.argmax(1)].tolist(), returned.max(1).tolist(), strict=True)
        given.extend(returned if isinstance(returned, Iterator) else as_replies(returned, self._name))


class NamedFunctionConnector(FunctionConnector):
    def __init__(self, spec: Function, context: Context) -> None:
        job_spec, folder = context.job_spec, context.folder
        if str(folder.resolve()) not in sys.path:
            sys.path.append(str(folder.resolve()))
        try:
            function = resolve_name(spec.function)
        except Exception as error:
            raise InputError(
                f"Cannot import {spec.function} for {spec.name!r}: {error!r}. Put it in {folder}, or install it."
            ) from error
        super().__init__(spec.name, function, lambda tasks: job_spec.records(tasks, job_spec.tasks), job_spec.classes)
        self.batch_size, self.concurrency = spec.batch_size, spec.concurrency


async def _awaited(returned: Awaitable[Any] | AsyncIterator[Any], given: list[Any]) -> Any:
    if not isinstance(returned, AsyncIterator):
        return await returned
    async for reply in returned:
        given.append(reply)
    return []


@cache
def _start_event_loop() -> Callable[[Coroutine[Any, Any, Any]], Any]:
    """One loop serves all calls, since async clients belong to a loop. It has a thread, since a notebook's is busy."""
    import asyncio  # slow to import, and most functions are not async

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return partial(asyncio.run_coroutine_threadsafe, loop=loop)
