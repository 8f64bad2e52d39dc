"""Calls in flight, each on a thread of its own, and how what they bring is recorded."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from labelsure.codes import OPEN, WITHDRAWN
from labelsure.errors import InputError
from labelsure.live.state.budget import kinds
from labelsure.live.storage.base import Transaction
from labelsure.workers.base import Connector, Reply


@dataclass(eq=False)
class WorkerCall:
    connector: Connector
    requests: list[int]
    tasks: list[int]
    probe: bool = False  # it only tests the endpoint, with another task than its request's
    began: float = field(default_factory=time.monotonic)
    replies: list[Reply] = field(default_factory=list)
    error: BaseException | None = None

    def start(self, stopping: threading.Event, done: Callable[["WorkerCall"], None]) -> None:
        def make() -> None:
            try:
                self.replies.extend(self.connector.answer(self.tasks, stopping))
            except BaseException as error:
                self.error = error
            done(self)

        threading.Thread(target=make, daemon=True).start()


def record_replies(change: Transaction, pairs: list[tuple[int, Reply]]) -> None:
    """Record each request's reply. One that is no answer, or that cannot be used, is paid for all the same."""
    if not pairs:
        return
    requests, ids = change.state.requests, np.array([request for request, _ in pairs])
    labels = np.array([reply.label for _, reply in pairs], np.int32)
    confidences = np.array([reply.confidence for _, reply in pairs], np.float32)
    costs = requests.price(ids)
    for place, (_, reply) in enumerate(pairs):
        if reply.cost is not None:
            costs[place] = reply.cost
    late = (labels != OPEN) & (requests.label(ids) == WITHDRAWN)  # in flight when their worker was set aside
    if late.any():
        with suppress(InputError):  # the budget has no room for them
            ids[late] = change.engine.reopen(ids[late])
    used = (labels != OPEN) & (requests.label(ids) == OPEN)
    change.engine.charge(ids[~used], costs[~used])
    change.engine.tell(ids[used], labels[used], confidences[used], costs[used])


def charge_lost(change: Transaction, lost: list[int]) -> None:
    """Count the calls to LLMs that were in flight when their runner died, since a provider bills them."""
    state, requests = change.state, change.state.requests
    ids = np.array(lost, np.int64)
    ids = ids[np.isin(requests.worker(ids), [code for code, kind in kinds(state).items() if kind == "llm"])]
    change.engine.charge(ids, requests.price(ids))
