"""The files of answers already held that campaign.toml names."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from labelsure import tables
from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT, SKIPPED, Presence
from labelsure.errors import InputError
from labelsure.job.names import tidy_name
from labelsure.job.spec import JobSpec
from labelsure.live.config.settings import Config, HeldFile
from labelsure.live.config.tasks_file import reading_table, task_options
from labelsure.live.control import carrying
from labelsure.live.state.records import Enrolled, Imported
from labelsure.live.storage.session import Transaction
from labelsure.tables import plain


class Held(NamedTuple):
    """A file of answers that were paid for elsewhere. `workers` are places in `names`, where None is the expert."""

    tasks: Ints
    workers: Ints
    labels: Ints
    confidences: Floats
    names: list[str | None]
    notes: list[str]  # on rows that were left out
    undeclared: list[int]  # places in `names` of the expert's names, if the file is not declared to be theirs
    fingerprints: set[str]
    file: str

    @classmethod
    def read(cls, folder: Path, config: Config, held: HeldFile, job_spec: JobSpec) -> "Held":
        source, options = (
            folder / held.file,
            tables.ReadOptions(labels=job_spec.labels, encoding=held.encoding, task_column=held.task_column),
        )
        hint = ' If it has one label for each task and no worker column, add worker = "a name".' * (not held.worker)
        with reading_table(f"The held file {held.file} cannot be used. ", hint):
            if held.worker:
                named = _labelled_tasks(source, options, folder, config).with_columns(worker=pl.lit(held.worker))
                answers = tables.read_answers(named, tables.ReadOptions(labels=job_spec.labels))
            else:
                answers = tables.read_answers(source, options)
        with reading_table(f"The held file {held.file} does not fit {config.tasks}. "):
            answers = tables.read_held(answers, job_spec.tasks, job_spec.classes)
        experts, workers = {config.expert.name, *config.team}, list(map(tidy_name, answers.workers))
        if held.expert and experts.isdisjoint(workers):
            raise InputError(
                f"{held.file} is declared to hold the expert's labels, but none is under their name. "
                f'If all of them are, add worker = "{config.expert.name}".'
            )
        names = [name if name not in experts else None if held.expert else f"{name} (held)" for name in workers]
        # A blank in the expert's file means "not yet", and must not pass for their verdict that there is no label.
        kept = (answers.label != SKIPPED) | np.array([name is not None for name in names])[answers.worker]
        task, worker, label = answers.task[kept], answers.worker[kept], answers.label[kept]
        undeclared = [] if held.expert else [place for place, name in enumerate(workers) if name in experts]
        marks = carrying.read_fingerprints(source, options) if undeclared else set()
        return cls(task, worker, label, answers.confidence[kept], names, answers.notes, undeclared, marks, held.file)

    def add(self, change: Transaction) -> list[str]:
        """Record the answers and return the notes, once: a worker who replaces another must not inherit them."""
        digest = hashlib.sha256(b"".join(column.tobytes() for column in self[:4]) + repr(self.names).encode())
        if digest.hexdigest() in change.state.imported:
            return []
        named = np.isin(self.workers, self.undeclared)
        rows, carried = np.flatnonzero(named & (self.labels >= 0)), np.zeros_like(named)
        marks = carrying.fingerprints(change.state, self.tasks[rows].tolist(), self.labels[rows].tolist())
        carried[rows] = [mark in self.fingerprints for mark in marks]
        kept = ~named | (self.labels >= 0)
        codes = np.full(len(self.names), EXPERT, np.int32)
        for place in np.unique(self.workers[kept & ~carried]).tolist():
            codes[place] = EXPERT if (name := self.names[place]) is None else _worker(change, name)
        workers = np.where(carried, EXPERT, codes[self.workers])
        change.engine.hold(self.tasks[kept], workers[kept], self.labels[kept], self.confidences[kept])
        change.record(Imported(digest.hexdigest()))
        doubted = len(rows) - int(carried.sum())
        note = (
            f"{self.file}: {doubted:,} labels under the expert's name count as a worker's, since nothing shows that "
            "this expert gave them for this question. If they did, add expert = true, and none is bought again."
        )
        return self.notes + [note] * bool(doubted)


def _labelled_tasks(source: Path, options: tables.ReadOptions, folder: Path, config: Config) -> pl.DataFrame:
    """The tasks file itself is read as it was for the tasks, so that its labels get the same ids or row numbers."""
    if source.resolve() != (folder / config.tasks).resolve():
        return tables.read_tasks(source, options)
    tasks = tables.read_tasks_to_show(source, task_options(config), tables.WINDOWS_ENCODINGS)
    return tasks.frame.drop(name for name in tasks.frame.columns if plain(name) == "task").with_columns(task=tasks.ids)


def _worker(change: Transaction, name: str) -> int:
    member = change.state.members.get(name)
    if member is None:  # known only by their past answers
        worker = change.engine.join(0)
        change.engine.move(worker, Presence.AWAY)
        change.record(Enrolled(name, "held", "held", worker, listed=False, active=False))
        return worker
    return _worker(change, f"{name} (held)") if member.worker is None else member.worker
