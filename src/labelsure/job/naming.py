"""Users' tasks and replies as the engine's integer codes."""

import math
import reprlib
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import SKIPPED, UNASKED
from labelsure.errors import InputError
from labelsure.job.labels import Labels


def as_list(values: Any, what: str) -> list[Any]:
    """A list of plain Python values from a list, an array, or a pandas or Polars column."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable) or hasattr(values, "columns"):
        raise InputError(f"{what} must be a list, an array or one column of a table, not {type(values).__name__}.")
    return list(values.tolist() if hasattr(values, "tolist") else values)


class Tasks:
    def __init__(self, tasks: Iterable[Hashable]) -> None:
        self.names = as_list(tasks, "tasks")
        if not self.names:
            raise InputError("There are no tasks. Pass at least one.")
        try:
            self._codes = dict(zip(self.names, range(len(self.names)), strict=True))
        except TypeError as error:
            raise InputError(f"Tasks must be ids or texts ({error}). Pass ids, and look them up in answer=.") from None
        if len(self._codes) < len(self.names):
            task, count = Counter(self.names).most_common(1)[0]
            raise InputError(
                f"The task {reprlib.repr(task)} is listed {count} times. Drop the repeats with "
                "list(dict.fromkeys(tasks)), or pass row numbers as the tasks."
            )

    def __len__(self) -> int:
        return len(self.names)

    def codes(self, tasks: Sequence[Hashable]) -> Ints:
        """Each task's code, or -1 if it is not in the job."""
        return np.fromiter(map(self._codes.get, tasks, repeat(-1)), np.int32, len(tasks))

    def named(self, codes: Ints) -> list[Any]:
        return list(map(self.names.__getitem__, codes.tolist()))


class Replies(NamedTuple):
    labels: Ints
    confidences: Floats

    @classmethod
    def read(cls, replies: Sequence[Any], labels: Labels, workers: Sequence[str], tasks: Sequence[Any]) -> "Replies":
        """Each reply is a label, `(label, confidence)` or None. Any other is refused, naming its worker and task."""
        confidences = np.full(len(replies), np.nan, np.float32)
        try:
            codes = np.fromiter(map(labels.exact.get, replies, repeat(UNASKED)), np.int32, len(replies))
        except TypeError:  # some reply is a list or the like
            codes = np.full(len(replies), UNASKED, np.int32)
        for i in np.flatnonzero(codes == UNASKED).tolist():
            codes[i], confidences[i] = _read_one(replies[i], labels)
        if (bad := codes == UNASKED).any():
            i = int(bad.argmax())
            raise InputError(
                f"{workers[i]!r} answered {reprlib.repr(replies[i])} for the task {reprlib.repr(tasks[i])}. An answer "
                f"is one of the labels ({labels}), a label with a confidence from 0 to 1, or None for a skip."
            )
        return cls(codes, confidences)


def _read_one(reply: Any, labels: Labels) -> tuple[int, float]:
    label, confidence = reply if isinstance(reply, tuple | list) and len(reply) == 2 else (reply, None)
    if label is None or (isinstance(label, float) and math.isnan(label)):
        return SKIPPED, math.nan
    try:
        code, confidence = labels.code(label), math.nan if confidence is None else float(confidence)
    except (TypeError, ValueError):
        return UNASKED, math.nan
    return UNASKED if code is None or confidence < 0 or confidence > 1 else code, confidence
