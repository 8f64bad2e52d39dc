"""A simulated worker, who copies a column of the tasks file with mistakes at random."""

import random
import threading
from collections.abc import Iterator

from labelsure.errors import InputError
from labelsure.workers.base import Connector, Context, Reply
from labelsure.workers.specs import Simulated


class SimulatedConnector(Connector):
    batch_size = 10_000

    def __init__(self, spec: Simulated, context: Context) -> None:
        truth = list(map(context.job_spec.classes.code, context.column(spec.truth) or [""]))
        if None in truth:
            raise InputError(
                f"{spec.name!r} is simulated, so the tasks file needs a label in each row of a column {spec.truth!r}. "
                "For real tasks, put a real worker in its place."
            )
        self._truth = [code or 0 for code in truth]
        self._spec, self._labels = spec, len(context.job_spec.labels)

    def answer(self, tasks: list[int], stopping: threading.Event) -> Iterator[Reply]:
        for task in tasks:
            slip = 0 if random.random() < self._spec.accuracy else random.randrange(1, self._labels)
            yield Reply((self._truth[task] + slip) % self._labels)
