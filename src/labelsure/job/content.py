"""What a router may learn from: the tasks' texts and vectors."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from labelsure.arrays import read_only

Vectors: TypeAlias = NDArray[np.float32]


class Content:
    """Both parts are by task code, and are worked out on first use, since most commands need neither.

    A campaign's content may be replaced as it goes on. It is then another object.
    """

    def __init__(
        self, texts: Callable[[], Sequence[str]] | None = None, vectors: Callable[[], Vectors] | None = None
    ) -> None:
        self._texts, self._vectors = texts, vectors

    @classmethod
    def of(cls, texts: Sequence[str] | None = None, vectors: Vectors | None = None) -> "Content":
        """This one can be sent to another process."""
        return cls(
            None if texts is None else partial(list, texts), None if vectors is None else partial(read_only, vectors)
        )

    @cached_property
    def texts(self) -> Sequence[str] | None:
        """A missing text is empty."""
        return self._texts() if self._texts else None

    @cached_property
    def vectors(self) -> Vectors | None:
        """A row for each task. They are finite, of any length, and not to be written to."""
        return self._vectors() if self._vectors else None
