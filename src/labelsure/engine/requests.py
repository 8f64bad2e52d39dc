"""Every request ever made, and its answer, as growing columns."""

import numpy as np

from labelsure.arrays import Ints
from labelsure.codes import OPEN
from labelsure.policies.view import Answers

_TYPES = ("i4", "i4", "i4", "f4", "i8", "i1", "i4")  # in the order of the fields of Answers


class Requests:
    def __init__(self, tasks: int) -> None:
        self._tasks = tasks
        self._columns = [np.empty(0, kind) for kind in _TYPES]
        self._size = 0
        self._keys: Ints = np.empty(0, np.int64)  # sorted; brought up to date only when someone searches
        self._ids: Ints = np.empty(0, np.int32)

    def __len__(self) -> int:
        return self._size

    @property
    def rows(self) -> Answers:
        """A request's id is its row. Valid until the next `append`."""
        return Answers(*(column[: self._size] for column in self._columns))

    def append(self, rows: Answers) -> None:
        start, stop = self._size, self._size + len(rows.task)
        for i, new in enumerate(rows):
            if stop > len(self._columns[i]):
                grown = np.empty(2 * stop, self._columns[i].dtype)
                grown[:start] = self._columns[i][:start]
                self._columns[i] = grown
            self._columns[i][start:stop] = new
        self._size = stop

    def open(self) -> Ints:
        return np.flatnonzero(self.rows.label == OPEN)

    def key(self, tasks: Ints, workers: Ints | int) -> Ints:
        """One number per pair, which sorts by worker and then by task."""
        return np.asarray(workers, np.int64) * self._tasks + tasks

    def find(self, tasks: Ints, workers: Ints | int) -> Ints:
        """The id of the latest request for each pair, or -1."""
        if not self._size or not len(tasks):
            return np.full(len(tasks), -1)
        self._index()
        keys = self.key(tasks, workers)
        places = np.searchsorted(self._keys, keys, side="right") - 1
        return np.where(self._keys[places] == keys, self._ids[places], -1)

    def _index(self) -> None:
        start = len(self._keys)
        if start < self._size:
            keys = self.key(self.rows.task[start:], self.rows.worker[start:])
            order = np.argsort(keys, kind="stable")
            places = np.searchsorted(self._keys, keys[order], side="right")
            self._keys = np.insert(self._keys, places, keys[order])
            self._ids = np.insert(self._ids, places, start + order)
