"""Every request ever made, and its answer, as growing columns."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from labelsure.arrays import Flags, Ints
from labelsure.codes import OPEN, SKIPPED, WITHDRAWN, Purpose
from labelsure.job import money
from labelsure.policies.view import AnswerLog

_TYPES = ("i4", "i4", "i4", "f4", "i8", "i1", "i4")  # in the order of the fields of AnswerLog


# One id gives one value, and several give an array.
RequestIds: TypeAlias = int | list[int] | Ints


class Requests:
    """Only the engine reads `rows`. Other code asks about the requests that it names."""

    def __init__(self) -> None:
        self._columns = [np.empty(0, kind) for kind in _TYPES]
        self._size = 0
        self.rows = AnswerLog(*self._columns)  # a request's id is its row; valid until the next `append`
        self._keys: Ints = np.empty(0, np.int64)  # sorted; brought up to date only when someone searches
        self._ids: Ints = np.empty(0, np.int32)

    def __len__(self) -> int:
        return self._size

    def append(self, tasks: Ints, *others: ArrayLike) -> None:
        """Add rows, given as the fields of AnswerLog. A single value fills its column."""
        start, stop = self._size, self._size + len(tasks)
        for i, new in enumerate([tasks, *others]):
            if stop > len(self._columns[i]):
                grown = np.empty(4 * stop, self._columns[i].dtype)  # it takes up memory only as it fills
                grown[:start] = self._columns[i][:start]
                self._columns[i] = grown
            self._columns[i][start:stop] = new
        self._size, self.rows = stop, AnswerLog(*(column[:stop] for column in self._columns))

    def task(self, ids: RequestIds) -> Any:
        return self.rows.task[ids]

    def worker(self, ids: RequestIds) -> Any:
        return self.rows.worker[ids]

    def label(self, ids: RequestIds) -> Any:
        """Or SKIPPED, WITHDRAWN or OPEN."""
        return self.rows.label[ids]

    def price(self, ids: RequestIds) -> Any:
        """What was paid, or else the most that may be."""
        return self.rows.price[ids]

    def cost(self, ids: Ints | list[int]) -> int:
        return money.total(self.price(ids))

    def held(self, ids: RequestIds) -> Any:
        return self.rows.purpose[ids] == Purpose.HELD

    def answered(self, worker: int | None) -> Ints:
        """The ids of a worker's answers and skips, held ones included."""
        return np.flatnonzero((self.rows.worker == worker) & (self.rows.label >= SKIPPED))

    def open(self) -> Ints:
        return np.flatnonzero(self.rows.label == OPEN)

    def find(self, tasks: Ints, workers: Ints | int) -> Ints:
        """The id of the latest request for each pair, or -1."""
        if not self._size or not len(tasks):
            return np.full(len(tasks), -1)
        self._index()
        keys = pair_keys(tasks, workers)
        places = np.searchsorted(self._keys, keys, side="right") - 1
        return np.where(self._keys[places] == keys, self._ids[places], -1)

    def fresh(self, tasks: Ints, workers: Ints) -> Flags:
        """Which pairs have neither an answer nor an open request."""
        latest = self.find(tasks, workers)
        fresh = latest < 0
        fresh[~fresh] = self.rows.label[latest[~fresh]] == WITHDRAWN
        return fresh

    def _index(self) -> None:
        start = len(self._keys)
        if start < self._size:
            keys = pair_keys(self.rows.task[start:], self.rows.worker[start:])
            order = np.argsort(keys, kind="stable")
            places = np.searchsorted(self._keys, keys[order], side="right")
            self._keys = np.insert(self._keys, places, keys[order])
            self._ids = np.insert(self._ids, places, start + order)


def pair_keys(tasks: Ints, workers: Ints | int) -> Ints:
    """One number per pair, which sorts by worker and then by task."""
    return (np.asarray(workers, np.int64) << 32) + tasks


def span(ids: Ints) -> Ints | slice:
    """An index for these ids. They mostly follow one another, and a slice is then several times quicker."""
    return slice(ids[0], ids[-1] + 1) if len(ids) and (ids[1:] - ids[:-1] == 1).all() else ids
