"""What a runner needs of a worker: a connector that answers now, or one that is sent tasks and polled."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from labelsure.errors import LabelsureError
from labelsure.job.spec import JobSpec


class Failure(Enum):
    REFUSED = auto()  # the task is not accepted, unless the endpoint accepts none
    UNREADABLE = auto()  # the model replied, but not with one label
    LOST = auto()  # the reply never came whole, and may be billed
    UNANSWERED = auto()  # errors that cost nothing, through all the retries


class Problem(NamedTuple):
    """Why a call gave no label."""

    failure: Failure
    cause: str
    remedy: str
    tries: int = 1  # how often to ask before taking this as final
    names_task: bool = False  # the server says that the task itself is the cause


class Reply(NamedTuple):
    label: int  # or SKIPPED, or OPEN with a problem
    confidence: float = math.nan
    cost: int | None = None  # None: the request's price
    tokens: tuple[int, int] | None = None  # read and written, if the cost is for those
    problem: Problem | None = None


class UnreachableError(LabelsureError):
    """A service gave no answer, for a reason that may pass. Any other error stops the run."""


class Context(NamedTuple):
    """What a connector is made with, besides its worker's keys. Tasks and labels go by their places in the job."""

    job_spec: JobSpec
    folder: Path
    commitment: str  # differs between campaigns, and may be shown
    column: Callable[[str], list[str] | None]  # reads a column of the tasks file that workers are not shown


class Connector(ABC):
    batch_size = 1  # tasks in one call
    concurrency = 1  # calls at once

    @abstractmethod
    def answer(self, tasks: list[int], stopping: threading.Event) -> Iterator[Reply]:
        """Yield a reply for each task, in order. Those yielded before an error are kept."""

    def close(self) -> None:  # noqa: B027 - most hold nothing open
        pass


class PolledConnector(ABC):
    seconds_between_polls: float

    @abstractmethod
    def exchange(self, wanted: list[int]) -> tuple[dict[int, int], list[str]]:
        """Send the wanted tasks that were not sent before. Return recent answers by task, and notes for the user."""
