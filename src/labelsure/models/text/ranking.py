"""The highest values of each row. NumPy is slow at this, whether rows are short or long."""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.compiled import compiled


@compiled
def highest(values: Floats, count: int) -> tuple[Ints, Floats]:
    """Their columns and the values, the highest first."""
    columns, best = np.zeros((len(values), count), np.int32), np.full((len(values), count), -np.inf, np.float32)
    for i in range(len(values) if count else 0):
        lowest = -np.inf
        for j in range(values.shape[1]):
            if values[i, j] > lowest:
                place = count - 1
                while place and best[i, place - 1] < values[i, j]:
                    best[i, place], columns[i, place] = best[i, place - 1], columns[i, place - 1]
                    place -= 1
                best[i, place], columns[i, place] = values[i, j], j
                lowest = best[i, count - 1]
    return columns, best
