"""What a router may learn from: the texts and vectors of the tasks, and of the labels."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from labelsure.arrays import read_only

Vectors: TypeAlias = NDArray[np.float32]


class Content:
    """All is by code. What takes time is worked out on first use, since most commands need none of it.

    A campaign's content may be replaced as it goes on. It is then another object.
    """

    def __init__(
        self,
        texts: Callable[[], Sequence[str]] | None = None,
        vectors: Callable[[], Vectors] | None = None,
        label_texts: Sequence[str] | None = None,
        label_vectors: Callable[[], Vectors] | None = None,
    ) -> None:
        self._texts, self._vectors, self._label_vectors = texts, vectors, label_vectors
        self.label_texts = label_texts  # each label's name in words, and its description; empty if it has neither

    @classmethod
    def of(
        cls,
        texts: Sequence[str] | None = None,
        vectors: Vectors | None = None,
        label_texts: Sequence[str] | None = None,
        label_vectors: Vectors | None = None,
    ) -> "Content":
        """This one can be sent to another process."""
        return cls(None if texts is None else partial(list, texts), _given(vectors), label_texts, _given(label_vectors))

    @cached_property
    def texts(self) -> Sequence[str] | None:
        """A missing text is empty."""
        return self._texts() if self._texts else None

    @cached_property
    def vectors(self) -> Vectors | None:
        """A row for each task. They are finite, of any length, and not to be written to."""
        return self._vectors() if self._vectors else None

    @cached_property
    def label_vectors(self) -> Vectors | None:
        """Of `label_texts`, if a model made the tasks' vectors. An empty text has zeros."""
        return self._label_vectors() if self._label_vectors else None


def _given(vectors: Vectors | None) -> Callable[[], Vectors] | None:
    return None if vectors is None else partial(read_only, vectors)
