"""Recorded answers, read and coded."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from labelsure.arrays import Floats, Ints
from labelsure.labels import spelling
from labelsure.tables import coding
from labelsure.tables.options import DEFAULTS, ReadOptions, Source
from labelsure.tables.reading import read_table


@dataclass(frozen=True)
class Answers:
    """At most one answer for each task and worker, as codes into `tasks`, `workers` and `labels`."""

    task: Ints
    worker: Ints
    label: Ints  # SKIPPED for a skip
    confidence: Floats  # NaN where there is none
    tasks: pl.Series
    workers: list[str]
    labels: list[Hashable]  # text, unless they were declared
    notes: list[str]  # sentences on what was left out or merged, for the user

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


def read_answers(source: Source, options: ReadOptions = DEFAULTS) -> Answers:
    table = read_table(source, options)
    roles = {role: table.need(role) for role in ("task", "worker", "label")}
    table = table.pick(**roles, confidence=table.find("confidence"))
    table.refuse_blank("task", "worker")
    frame = table.frame.unique(["task", "worker"], keep="first", maintain_order=True)
    tasks, workers, labels = (
        coding.distinct(frame["task"]),
        coding.distinct(frame["worker"]),
        coding.classes(frame["label"]),
    )
    keys = {spelling(label): code for code, label in enumerate(labels)}
    code_of = {label: keys.get(spelling(label), -1) for label in frame["label"].drop_nulls().unique()}
    return Answers(
        coding.codes(frame["task"], tasks),
        coding.codes(frame["worker"], workers),
        coding.class_codes(frame["label"], code_of),
        frame["confidence"].cast(pl.Float32).to_numpy().astype(np.float32),
        tasks,
        workers.to_list(),
        list(labels),
        table.notes,
    )
