"""What users' functions answer, as the engine's integer codes."""

import math
import reprlib
from collections.abc import Iterable, Sequence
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


class Replies(NamedTuple):
    labels: Ints
    confidences: Floats

    @classmethod
    def read(cls, replies: Sequence[Any], labels: Labels) -> "Replies":
        """A reply that cannot be read has the label UNASKED."""
        if (chances := _as_chances(replies, len(labels))) is not None:
            return cls(chances.argmax(1).astype(np.int32), chances.max(1).astype(np.float32))
        confidences = np.full(len(replies), np.nan, np.float32)
        try:
            codes = np.fromiter(map(labels.exact.get, replies, repeat(UNASKED)), np.int32, len(replies))
        except TypeError:  # some reply is a list or the like
            codes = np.full(len(replies), UNASKED, np.int32)
        for i in np.flatnonzero(codes == UNASKED).tolist():
            codes[i], confidences[i] = _read_one(replies[i], labels)
        return cls(codes, confidences)

    def check(self, replies: Sequence[Any], labels: Labels, workers: Sequence[str], tasks: Sequence[Any]) -> None:
        """Refuse the first reply that could not be read, naming its worker and task."""
        if (bad := self.labels == UNASKED).any():
            i = int(bad.argmax())
            raise InputError(
                f"{workers[i]!r} answered {reprlib.repr(replies[i])} for the task {reprlib.repr(tasks[i])}. An answer "
                f"is one of the labels ({labels}), a label with a confidence from 0 to 1, or None for a skip."
            )


def as_replies(given: Any, worker: str) -> list[Any]:
    """A table with a column for each label is read by its headers."""
    if hasattr(given, "columns") and len(given.columns) > 1:
        return [dict(zip(given.columns, row, strict=True)) for row in given.to_numpy().tolist()]
    return as_list(given, f"The reply of {worker!r}")


def check_count(worker: str, replies: Sequence[Any], tasks: Sequence[Any]) -> None:
    if len(replies) != len(tasks):
        raise InputError(
            f"{worker!r} gave {len(replies):,} answers to {len(tasks):,} tasks. "
            "Give one for each task, in order, with None for a skip."
        )


def _as_chances(replies: Sequence[Any], labels: int) -> Floats | None:
    """Rows of `predict_proba`. With two labels, only their floats and sums tell them from (label, confidence)."""
    first = replies[0] if replies else None
    if not (
        isinstance(first, list | np.ndarray) and len(first) == labels and isinstance(first[0], float | np.floating)
    ):
        return None
    try:
        chances = np.array(replies, float)
    except (TypeError, ValueError):
        return None
    return chances.clip(max=1) if (chances >= 0).all() and np.allclose(chances.sum(1), 1, atol=0.02) else None


def _read_one(reply: Any, labels: Labels) -> tuple[int, float]:
    try:
        label, confidence = _label_and_confidence(reply)
        if label is None or (isinstance(label, float) and math.isnan(label)):
            return SKIPPED, math.nan
        code, confidence = labels.code(label), math.nan if confidence is None else float(confidence)
    except (TypeError, ValueError, KeyError):
        return UNASKED, math.nan
    return UNASKED if code is None or confidence < 0 or confidence > 1 else code, confidence


def _label_and_confidence(reply: Any) -> tuple[Any, Any]:
    if isinstance(reply, dict):  # from Hugging Face's pipelines, or else each label's chance
        if "label" in reply:
            return reply["label"], reply.get("score")
        return _best(zip(reply["labels"], reply["scores"], strict=True) if "scores" in reply else reply.items())
    if isinstance(reply, list) and reply and isinstance(reply[0], dict):
        return _best(map(_label_and_confidence, reply))
    return (reply[0], reply[1]) if isinstance(reply, tuple | list) and len(reply) == 2 else (reply, None)


def _best(pairs: Iterable[tuple[Any, Any]]) -> tuple[Any, Any]:
    return max(pairs, key=lambda pair: pair[1])
