"""Moving each task's vector toward its nearest neighbours, so that a label also teaches about the tasks around it."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from labelsure.arrays import Floats, Ints
from labelsure.models.text.ranking import highest
from labelsure.models.text.settings import TextSettings
from labelsure.models.text.sparse_rows import Sparse

_BLOCK = 16_000  # tasks; neighbours are sought within a block, so that the time is linear
_AT_ONCE = 256  # tasks; their similarities then fit in the processor's cache


def smoothed(vectors: Floats, settings: TextSettings, rng: np.random.Generator) -> Floats:
    """The result is centred, and its rows have length 1. A row of zeros means that there is no vector, and stays."""
    given = np.asarray(vectors.any(1))
    result = vectors / (max(vectors.max(), -vectors.min()) or 1)  # so that no square overflows
    if not given.any():
        return result
    np.subtract(result, result.sum(0) / given.sum(), out=result, where=given[:, None])
    for block in _blocks(unit_rows(result), np.flatnonzero(given), rng):
        own = mixed = result[block]
        graph = _graph(own, min(settings.neighbours, len(block) - 1))
        for _ in range(settings.smoothing_steps):
            mixed = (1 - settings.smoothing) * own + settings.smoothing * (graph @ mixed)
        result[block] = unit_rows(mixed)
    return result


def unit_rows(vectors: Floats) -> Floats:
    """In place. A row of zeros stays as it is."""
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-6
    return vectors


def _blocks(vectors: Floats, tasks: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    """Halve the tasks again and again, across the direction in which they differ most."""
    if len(tasks) <= _BLOCK:
        yield tasks
        return
    sample = vectors[rng.choice(tasks, 500)]
    direction = np.linalg.svd(sample - sample.mean(0), full_matrices=False)[2][0]
    positions = np.concatenate([vectors[part] @ direction for part in np.array_split(tasks, len(tasks) // _BLOCK)])
    for half in np.array_split(tasks[np.argsort(positions)], 2):
        yield from _blocks(vectors, half, rng)


def _graph(vectors: Floats, count: int) -> Sparse:
    """Each row averages over a task's nearest neighbours, and the tasks that have it among theirs."""
    size = len(vectors)
    nearest = np.concatenate([_nearest(vectors, start, count) for start in range(0, size, _AT_ONCE)]).ravel()
    graph = sparse.csr_array((np.ones(len(nearest), np.float32), nearest, np.arange(size + 1) * count), (size, size))
    graph = sparse.csr_array(graph + graph.T)
    graph.data /= np.repeat(graph.sum(1), np.diff(graph.indptr))
    return graph


def _nearest(vectors: Floats, start: int, count: int) -> Ints:
    similarities = vectors[start : start + _AT_ONCE] @ vectors.T
    np.fill_diagonal(similarities[:, start:], -np.inf)
    return highest(similarities, count)[0]
