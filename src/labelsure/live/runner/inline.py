"""Calling a program's functions on its own thread, one after another, as plain Python code expects."""

from collections import deque
from collections.abc import Mapping

import numpy as np

from labelsure.arrays import Ints
from labelsure.codes import OPEN, UNASKED
from labelsure.job import money
from labelsure.live.control.answers import record_answers
from labelsure.live.core import CampaignCore
from labelsure.live.state.budget import room_for_calls
from labelsure.workers.function import FunctionConnector


class InlineCalls:
    def __init__(self, campaign: CampaignCore, name_to_connector: Mapping[str, FunctionConnector]) -> None:
        self._campaign, self._name_to_connector = campaign, name_to_connector
        self._queue: deque[tuple[str, Ints]] = deque()
        self._seen: int | None = None  # the requests that existed when the queue was made

    def __bool__(self) -> bool:
        return bool(self._queue)

    def queue_new(self) -> None:
        with self._campaign.reading() as state:
            if self._queue or self._seen == len(state.requests) or state.controls.paused:
                return
            self._seen = len(state.requests)
            for name, connector in self._name_to_connector.items():
                ids, size = state.waiting(state.code(name)), connector.batch_size
                self._queue.extend((name, ids[start : start + size]) for start in range(0, len(ids), size))

    def call_next(self, in_flight: set[int]) -> BaseException | None:
        """Record what one call brings, and return its error, if any."""
        name, ids = self._queue.popleft()
        with self._campaign.reading() as state:
            requests = state.requests
            ids = ids[requests.label(ids) == OPEN]
            ids = ids[: money.fitting(requests.price(ids), room_for_calls(state, in_flight))]
            tasks = requests.task(ids).tolist()
        if not tasks:
            return None
        replies, error = self._name_to_connector[name].call(tasks)
        read = np.flatnonzero(replies.labels != UNASKED)
        with self._campaign.writing() as change:
            record_answers(change, name, ids[read], replies.labels[read], replies.confidences[read])
        return error
