"""What a runner needs of a worker that it calls."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from labelsure.errors import LabelsureError


class Reply(NamedTuple):
    label: int  # or SKIPPED
    confidence: float = math.nan
    cost: int | None = None  # None: the request's price


class UnreachableError(LabelsureError):
    """A service gave no answer, for a reason that may pass. Any other error stops the run."""


class Machine(ABC):
    batch_size = 1  # tasks in one call
    concurrency = 1  # calls at once

    @abstractmethod
    def answer(self, tasks: list[int], stopping: threading.Event) -> Iterator[Reply]:
        """Yield a reply for each task, in order. Those yielded before an error are kept."""

    def close(self) -> None:  # noqa: B027 - most hold nothing open
        pass
