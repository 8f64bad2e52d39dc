"""A user's own vectors, checked."""

from pathlib import Path
from typing import Any

import numpy as np

from labelsure.errors import InputError
from labelsure.job.content import Vectors

_SHAPE = "a list of numbers for each task, all of one length"


def as_vectors(given: Any, rows: int, what: str) -> Vectors:
    """From an array, a tensor, a frame of numbers, or a list or a column of lists."""
    if hasattr(given, "toarray"):
        raise InputError(f"{what} is a sparse matrix. Reduce it to some hundreds of columns, or pass the texts.")
    try:
        array = np.asarray(given)
        with np.errstate(over="ignore"):
            vectors = np.asarray(array.tolist() if array.dtype == object else array, np.float32)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{what} must hold {_SHAPE}, with none missing ({error}).") from None
    if vectors.ndim != 2 or not vectors.shape[1]:
        raise InputError(f"{what} has the shape {vectors.shape}. It must hold {_SHAPE}.")
    if len(vectors) != rows:
        raise InputError(f"{what} has {len(vectors):,} vectors for {rows:,} tasks. Give one for each, in their order.")
    if not (finite := np.isfinite(vectors).all(1)).all():
        raise InputError(
            f"{what} has a missing or infinite number in vector {int(finite.argmin()):,}, counting from 0. "
            "Use zeros for a task that has no vector."
        )
    return vectors


def is_vector_file(name: str) -> bool:
    return name.casefold().endswith(".npy")


def read_vectors(path: Path, rows: int) -> Vectors:
    try:
        with path.open("rb") as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not an array of numbers ({error}). Write it with numpy.save.") from None
    return as_vectors(array, rows, str(path))
