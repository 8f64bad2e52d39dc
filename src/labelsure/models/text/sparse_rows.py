"""Sparse matrices, as compiled code reads them."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from labelsure.arrays import Floats, Ints
from labelsure.compiled import compiled_sums

Sparse: TypeAlias = "sparse.csr_array[np.float32]"
Arrays: TypeAlias = tuple[Ints, Ints, Floats]  # where each row starts, and the columns and values

_FEW = 8  # columns; with more, it is quicker to add whole rows than to sum one column at a time


def arrays(matrix: Sparse) -> Arrays:
    return matrix.indptr, matrix.indices, matrix.data


def product(matrix: Sparse, rows: Ints, weights: Floats) -> Floats:
    """`matrix[rows] @ weights`."""
    if weights.shape[1] > _FEW:
        return np.asarray(matrix[rows] @ weights)
    return _product(arrays(matrix), rows.astype(np.int64), weights)


@compiled_sums
def _product(matrix: Arrays, rows: Ints, weights: Floats) -> Floats:
    (starts, columns, values), result = matrix, np.empty((len(rows), weights.shape[1]), np.float32)
    for i in range(len(rows)):
        own = slice(starts[rows[i]], starts[rows[i] + 1])
        own_columns, own_values = columns[own], values[own]
        for c in range(weights.shape[1]):
            total = np.float32(0)
            for t in range(len(own_columns)):
                total += own_values[t] * weights[np.uint32(own_columns[t]), c]
            result[i, c] = total
    return result
