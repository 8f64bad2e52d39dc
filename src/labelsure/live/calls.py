"""Calls in flight to one worker, each on a thread of its own."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from labelsure.codes import SKIPPED, WITHDRAWN
from labelsure.errors import InputError, RunError
from labelsure.live.book import Book
from labelsure.live.session import Change
from labelsure.live.workers import Machine, MachineSpec, Reply

_SKIPS_IN_A_ROW = 25  # an LLM that skips so many is broken, and every skip is paid


@dataclass(eq=False)
class Call:
    line: "Line"
    requests: list[int]
    tasks: list[int]
    began: float = field(default_factory=time.monotonic)
    replies: list[Reply] = field(default_factory=list)
    error: BaseException | None = None

    def start(self, stopping: threading.Event, done: Callable[["Call"], None]) -> None:
        def make() -> None:
            try:
                self.replies.extend(self.line.machine.answer(self.tasks, stopping))
            except BaseException as error:
                self.error = error
            done(self)

        threading.Thread(target=make, daemon=True).start()


class Line:
    """A runner's line to one worker. A call keeps its place until its answers are committed."""

    def __init__(self, spec: MachineSpec, machine: Machine) -> None:
        self.spec, self.machine = spec, machine
        self.calls: set[Call] = set()
        self.answered_at = 0.0
        self.outage: str | None = None
        self.back_at = 0.0  # when to try again after an outage
        self._skips = 0

    def dial(self, book: Book, taken: set[int]) -> list[Call]:
        """New calls for the free places, on open requests that are not `taken`."""
        size = self.machine.batch_size
        room = (self.machine.concurrency - len(self.calls)) * size
        waiting = book.waiting(book.current(self.spec))[: len(taken) + room].tolist() if room else []
        ids, tasks = [request for request in waiting if request not in taken][:room], book.state.requests.rows.task
        calls = [Call(self, ids[i : i + size], tasks[ids[i : i + size]].tolist()) for i in range(0, len(ids), size)]
        self.calls.update(calls)
        return calls

    def hang_up(self, call: Call) -> None:
        self.calls.remove(call)
        if call.replies:
            self.answered_at = time.monotonic()
            self._skips = self._skips + 1 if call.replies[0].label == SKIPPED and self.spec.kind == "llm" else 0
        if self._skips == _SKIPS_IN_A_ROW:
            call.error = RunError(
                f"{self.spec.name!r} gave no label in {_SKIPS_IN_A_ROW} replies in a row. Check its prompt and its "
                "context size, or raise max_tokens if it reasons before it answers. To go on anyway, run again."
            )


def record_replies(change: Change, calls: list[Call]) -> None:
    pairs = [pair for call in calls for pair in zip(call.requests, call.replies, strict=False)]
    if not pairs:
        return
    requests, ids = change.book.state.requests, np.array([request for request, _ in pairs])
    if (requests.rows.label[ids] == WITHDRAWN).any():  # in flight when their worker was set aside
        with suppress(InputError):  # the budget has no room for them
            ids = change.engine.reopen(ids)
    labels, confidences, costs = zip(*(reply for _, reply in pairs), strict=True)
    paid = [price if cost is None else cost for cost, price in zip(costs, requests.rows.price[ids], strict=True)]
    change.engine.tell(ids, np.array(labels, np.int32), np.array(confidences, np.float32), np.array(paid, np.int64))
