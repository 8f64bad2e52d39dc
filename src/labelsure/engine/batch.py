"""The requests of one round, before they are made."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Ints
from labelsure.policies import Ask


class Batch(NamedTuple):
    tasks: Ints
    workers: Ints
    purposes: Ints

    @classmethod
    def of(cls, asks: Sequence[Ask]) -> "Batch":
        return cls(
            np.concatenate([ask.tasks for ask in asks], dtype=np.int32),
            np.concatenate([ask.workers for ask in asks], dtype=np.int32),
            np.repeat(np.array([ask.purpose for ask in asks], np.int8), [len(ask.tasks) for ask in asks]),
        )

    def head(self, count: int) -> "Batch":
        return Batch(self.tasks[:count], self.workers[:count], self.purposes[:count])

    def sorted(self) -> "Batch":
        """By worker and task. Each row is packed into one number, since NumPy sorts those far quicker than indices."""
        packed = self.workers.astype(np.int64)
        packed <<= 32
        packed |= self.tasks
        packed <<= 3
        packed |= self.purposes
        packed.sort()
        purposes = packed.astype(np.int8) & 7
        packed >>= 3
        tasks = packed.astype(np.int32)
        packed >>= 32
        return Batch(tasks, packed.astype(np.int32), purposes)
