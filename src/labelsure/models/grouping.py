"""Grouping rows by a key, in linear time."""

import numpy as np
from numpy.typing import NDArray

from labelsure.arrays import Ints
from labelsure.compiled import compiled


@compiled
def group(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """A stable counting sort: the rows with key k are `rows[starts[k]:starts[k + 1]]`. Negative keys are left out."""
    starts = np.zeros(count + 2, np.int64)
    for key in keys:
        if key >= 0:
            starts[key + 2] += 1
    for k in range(count):
        starts[k + 2] += starts[k + 1]
    rows = np.empty(starts[-1], np.int32)
    for row in range(len(keys)):
        if keys[row] >= 0:
            rows[starts[keys[row] + 1]] = row
            starts[keys[row] + 1] += 1
    return starts[:-1], rows


def distinct(hashes: NDArray[np.uint64]) -> tuple[Ints, Ints, Ints]:
    """The first row of each distinct hash, the number of each row's hash, and the counts, as `np.unique` gives them."""
    first, numbers = numbered(hashes)
    order = np.argsort(hashes[first])
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return first[order], rank[numbers], np.bincount(numbers)[order]


@compiled
def numbered(hashes: NDArray[np.uint64]) -> tuple[Ints, Ints]:
    """The first row of each distinct hash, and the number of each row's hash, in the order of those first rows."""
    size = 2 * len(hashes) + 1
    table, first, numbers = np.zeros(size, np.int32), np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    count = 0
    for row in range(len(hashes)):
        place = np.int64(hashes[row] % np.uint64(size))
        while table[place] and hashes[first[table[place] - 1]] != hashes[row]:
            place = (place + 1) % size
        if not table[place]:
            first[count], count = row, count + 1
            table[place] = count
        numbers[row] = table[place] - 1
    return first[:count], numbers
