"""Users' ids of rows, and the engine's codes of tasks. Identical rows share one task."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from labelsure.arrays import Ints


class Ids:
    def __init__(self, rows: list[Any], row_tasks: Ints | None = None) -> None:
        """`row_tasks` gives each row's task. Without it, row i is task i."""
        self.rows, self.row_tasks = rows, row_tasks

    @cached_property
    def tasks(self) -> list[Any]:
        """Each task goes by the id of its first row."""
        if self.row_tasks is None:
            return self.rows
        return list(map(self.rows.__getitem__, self.first_rows.tolist()))

    @property
    def first_rows(self) -> Ints:
        """The place of each task's first row."""
        return np.arange(len(self.rows)) if self.row_tasks is None else np.unique(self.row_tasks, return_index=True)[1]

    @cached_property
    def weights(self) -> Ints | None:
        return None if self.row_tasks is None else np.bincount(self.row_tasks)

    @cached_property
    def id_to_code(self) -> dict[Hashable, int]:
        codes = range(len(self.rows)) if self.row_tasks is None else self.row_tasks.tolist()
        return dict(zip(self.rows, codes, strict=True))

    def codes(self, ids: Sequence[Hashable]) -> Ints:
        """The task of each row, or -1 if it is not in the job."""
        id_to_code = self.id_to_code if len(ids) else {}  # which is large, and which most jobs never need
        return np.fromiter(map(id_to_code.get, ids, repeat(-1)), np.int32, len(ids))

    def named(self, codes: Ints) -> list[Any]:
        return list(map(self.tasks.__getitem__, codes.tolist()))

    def per_row(self, per_task: np.ndarray) -> np.ndarray:
        return per_task if self.row_tasks is None else per_task[self.row_tasks]


def merge_identical(contents: Iterable[Hashable]) -> Ints | None:
    """A task for each row, the same for equal contents, in order of first appearance. None if all differ."""
    content_to_task: dict[Hashable, int] = {}
    tasks = [content_to_task.setdefault(content, len(content_to_task)) for content in contents]
    return np.array(tasks, np.int32) if len(content_to_task) < len(tasks) else None
