"""Recorded answers, read and coded."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from labelsure.arrays import Floats, Ints
from labelsure.codes import SKIPPED
from labelsure.errors import InputError
from labelsure.job.labels import Labels
from labelsure.tables import limits
from labelsure.tables.cleaning.classes import read_classes
from labelsure.tables.cleaning.ids import Coded, check_ids, matches, merge_lookalikes, stable_order
from labelsure.tables.cleaning.numbers import confidences
from labelsure.tables.formats.reading import read_table
from labelsure.tables.layouts.lists import unlisted
from labelsure.tables.layouts.platforms import from_platform
from labelsure.tables.layouts.roles import better_task_column
from labelsure.tables.layouts.wide import WIDE_HINT, unpivoted
from labelsure.tables.options import DEFAULTS, ReadOptions, Source
from labelsure.tables.table import Table, count, listed


@dataclass(frozen=True)
class Answers:
    """At most one answer for each task and worker, sorted by both, as codes into `tasks`, `workers` and `labels`."""

    task: Ints
    worker: Ints
    label: Ints  # SKIPPED for a skip
    confidence: Floats  # NaN where there is none
    tasks: pl.Series
    workers: list[str]
    labels: list[Hashable]  # as they were declared, or as the source had them
    notes: list[str]  # sentences on what was left out or merged, for the user
    task_type: pl.DataType = field(default_factory=pl.String)  # as the source had them; `tasks` is always text

    def __len__(self) -> int:
        return len(self.task)

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.tasks), len(self.workers), len(self.labels)

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The text columns task, worker and label (null for a skip), and confidence (null without one)."""
        return pl.DataFrame(
            {
                "task": self.tasks.gather(self.task),
                "worker": pl.Series(self.workers, dtype=pl.String).gather(self.worker),
                "label": pl.Series([*map(str, self.labels), None], dtype=pl.String).gather(self.label),
                "confidence": pl.Series(self.confidence, nan_to_null=True),
            }
        )


def read_answers(source: Source, options: ReadOptions = DEFAULTS, *, allow_empty: bool = False) -> Answers:
    """Read a long table, a wide one, or a platform's export."""
    table = from_platform(read_table(source, options))
    table = table if options.wide else unlisted(table)
    if options.wide or not (table.find("worker") or table.find("label")):
        return _coded(unpivoted(table), allow_empty)
    answers = _coded(_picked(table), allow_empty)
    if len(answers) and (column := better_task_column(table, answers.task, answers.label)):
        return _coded(_picked(table.choosing(task=column)), allow_empty)
    return answers


def read_held(answers: Answers, tasks: Sequence[Hashable], labels: Labels) -> Answers:
    """The answers in the codes of a job, whose tasks need not be text: each matches the id that it prints as."""
    ids = pl.Series(list(map(str, tasks)), dtype=pl.String)
    if alike := ids.filter(ids.is_duplicated()).to_list():
        raise InputError(f"Several tasks print as {listed(alike[:1])}, so a table cannot tell them apart. Rename one.")
    task = matches(answers.tasks, ids)
    if unknown := answers.tasks.filter(task < 0).to_list():
        raise InputError(f"Some answers are to tasks that the job lacks: {listed(unknown, 3)}. Add or drop those.")
    label = list(map(labels.code, answers.labels))
    if unknown := [name for name, code in zip(answers.labels, label, strict=True) if code is None]:
        raise InputError(f"Some answers are {listed(unknown, 3)}, which the labels ({labels}) lack. Mend or add them.")
    codes = np.array([*label, SKIPPED], np.int32)
    return replace(answers, task=task[answers.task], tasks=ids, label=codes[answers.label], labels=labels.names)


def _picked(table: Table) -> Table:
    roles = {role: table.need(role, WIDE_HINT) for role in ("worker", "label")}
    picked = table.pick(task=table.need("task"), **roles, confidence=table.find("confidence"))
    return replace(picked, notes=[*table.notes])  # a copy, so that a wrong guess's notes can be dropped


def _coded(table: Table, allow_empty: bool) -> Answers:
    if table.frame.is_empty() and not allow_empty:
        raise InputError(" ".join([*table.notes, f"{table.name} has no answers. Check that it is the right file."]))

    tasks, workers = _ids(table)
    labels, label = read_classes(table, len(tasks.names))
    rows = _first_answers(table, tasks.codes, workers.codes, label)
    return Answers(
        tasks.codes[rows],
        workers.codes[rows],
        label[rows],
        confidences(table)[rows],
        tasks.names.cast(pl.String),
        workers.names.cast(pl.String).to_list(),
        labels,
        table.notes,
        table.frame["task"].dtype if table.frame["task"].dtype.is_integer() else pl.String(),
    )


def _ids(table: Table) -> tuple[Coded, Coded]:
    coded = {role: Coded.of(table.frame[role]) for role in ("task", "worker")}
    for role, other in ("task", "worker"), ("worker", "task"):
        check_ids(table, role, coded[role].names)
        written, coded[role] = coded[role].names, merge_lookalikes(coded[role], coded[other].codes)
        if len(written) > len(coded[role].names):
            merged = written.filter(~written.is_in(coded[role].names.implode())).to_list()
            table.note(f"merged the {role} {listed(merged, 3)} with an id that looks the same.")
    names = coded["worker"].names.cast(pl.String)
    if len(names) > limits.MAX_WORKERS:
        raise InputError(
            f"{table.name} has {len(names):,} workers, and the limit is {limits.MAX_WORKERS:,}. Check --worker-column."
        )
    if alike := names.filter(
        names.str.normalize("NFKC").str.to_lowercase().str.strip_chars(" .").is_duplicated()
    ).to_list():
        table.note(f"{listed(alike, 4)} are read as different workers. If some are one, write them alike.")
    return coded["task"], coded["worker"]


def _first_answers(table: Table, task: Ints, worker: Ints, label: Ints) -> Ints:
    """In order of the pairs of task and worker, each one's first row that is not a skip, or else its first."""
    rows = stable_order(2 * worker + (label == SKIPPED))
    rows = rows[stable_order(task[rows])]
    repeats = np.flatnonzero((np.diff(task[rows]) | np.diff(worker[rows])) == 0) + 1
    if not len(repeats):
        return rows
    first = np.delete(rows, repeats)
    again, before = label[rows[repeats]], label[first[repeats - np.arange(len(repeats)) - 1]]
    differing = int(((again != before) & (again != SKIPPED)).sum())
    table.note(
        f"left out {count(len(repeats), 'repeated answer')} ({differing:,} with another label): "
        "a worker's first answer to a task counts."
    )
    return first
