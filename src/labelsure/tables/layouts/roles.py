"""Checks on the columns that were taken for the task, the worker and the label by their names alone."""

import numpy as np
import polars as pl

from labelsure.arrays import Ints
from labelsure.errors import InputError
from labelsure.tables.headers import plain
from labelsure.tables.table import Table, count, headers

_MANY_REPEATS = 0.2  # of the rows
_VAGUE_WORKERS = "user", "userid", "model"  # these may as well name who wrote the text


def distinct(table: Table, *columns: str) -> int:
    return table.frame.n_unique(list(dict.fromkeys(columns))) if len(table.frame) else 0


def better_task_column(table: Table, task: Ints, label: Ints) -> str | None:
    """Another column for the tasks, if the guess is wrong and can be corrected.

    `task` and `label` are the codes of the answers that the guess leaves, sorted by task.

    Raises:
        InputError: If a guess looks wrong, and only the user can say.
    """
    guesses = {role: table.need(role) for role in ("task", "worker", "label")}
    others = [name for name in table.columns if name not in (*guesses.values(), table.find("confidence"))]
    same_task = np.diff(task) == 0
    if len(task) <= (1 - _MANY_REPEATS) * len(table.frame):
        return _instead_of_repeats(table, guesses, others, len(task))
    if not same_task.any():
        _check_row_ids(table, guesses, others)
    elif same_task.sum() >= 10 and not np.diff(label)[same_task].any():
        _check_unanimous(table, guesses, others)
    return None


def _instead_of_repeats(table: Table, guesses: dict[str, str], others: list[str], kept: int) -> str | None:
    """Workers seem to answer the same tasks again and again. Maybe another column tells those rows apart."""
    task, worker = guesses["task"], guesses["worker"]
    rows = distinct(table, *table.columns)  # a row that is there twice says nothing about the columns

    def tells_apart(name: str, guess: str, partner: str) -> bool:
        shared = distinct(table, guess) < distinct(table, name) <= 0.75 * rows  # a timestamp or a row id is not shared
        return shared and rows - distinct(table, name, partner) <= (rows - kept) / 4

    if kept > (1 - _MANY_REPEATS) * rows:
        return None
    lost = f"{rows - kept:,} of its {count(rows, 'answer')} would be left out as repeats"
    finer = [name for name in others if tells_apart(name, task, worker)]
    vague = "worker" not in table.named_roles and plain(worker) in _VAGUE_WORKERS
    if vague and not finer and (people := [name for name in others if tells_apart(name, worker, task)]):
        raise _doubt(table, "worker", worker, lost, people)
    if "task" in table.named_roles:
        return None
    if usual := [name for group in table.usual("task") for name in group if name in finer]:
        table.note(f"took the tasks' ids from {usual[0]!r}, because {task!r} only groups them.")
        return usual[0]
    if finer or (others and (kept < rows / 4 or distinct(table, task) == 1)):
        raise _doubt(table, "task", task, lost, finer or others)
    return None


def _check_row_ids(table: Table, guesses: dict[str, str], others: list[str]) -> None:
    """Each task has one answer. Maybe `id` numbers the answers, and another column has the tasks."""
    rows, task = len(table.frame), guesses["task"]
    if "task" not in table.named_roles and plain(task) == "id":
        shared = [name for name in others if 1 < distinct(table, name) <= 0.75 * rows]
        workers = distinct(table, guesses["worker"])
        if items := [name for name in shared if workers < rows and distinct(table, name, guesses["worker"]) == rows]:
            raise _doubt(table, "task", task, "no two of its answers would be to the same task", items)


def _check_unanimous(table: Table, guesses: dict[str, str], others: list[str]) -> None:
    """Workers never differ. Maybe the label column came with the tasks, and another has the answers."""
    if "label" not in table.named_roles:
        labels = table.frame[guesses["label"]].cast(pl.String).drop_nulls().unique().implode()
        alike = [name for name in others if (table.frame[name].cast(pl.String).is_in(labels).mean() or 0) > 0.5]  # type: ignore[operator]
        tasks = distinct(table, guesses["task"])
        if varying := [name for name in alike if distinct(table, guesses["task"], name) > tasks]:
            raise _doubt(table, "label", guesses["label"], "its workers would never differ", varying)


def _doubt(table: Table, role: str, guess: str, outcome: str, rivals: list[str]) -> InputError:
    return InputError(
        f"If the {role} column of {table.name} is {guess!r}, {outcome}. "
        f"Name the right one with --{role}-column: there is also {headers(rivals)}."
    )
