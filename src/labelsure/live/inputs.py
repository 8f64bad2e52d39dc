"""The files that campaign.toml names: the tasks, and answers already held."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from labelsure import tables
from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT, SKIPPED, Presence
from labelsure.errors import InputError
from labelsure.live.columns import find_column
from labelsure.live.config import Config, HeldFile, tidy_name
from labelsure.live.records import Enrolled, Imported
from labelsure.live.session import Change
from labelsure.live.terms import Terms
from labelsure.policies import make_policy


def read_terms(folder: Path, config: Config) -> Terms:
    with _reading():
        frame = tables.read_tasks(folder / config.tasks)
    columns = {name: column.to_list() for name in config.columns if (column := find_column(frame, name)) is not None}
    if missing := [name for name in config.columns if name not in columns]:
        raise InputError(
            f"The question names {missing[0]!r}, but the columns of {config.tasks} are {frame.columns}. "
            "Name one of those, or write plain braces twice, like {{this}}."
        )
    if not any(map(any, columns.values())):
        raise InputError(f"{config.tasks} has nothing under {config.columns[0]!r}, so every task would look alike.")
    return Terms(
        tasks=frame["task"].to_list(),
        columns=columns,
        labels=config.labels,
        question=config.question,
        image=config.image,
        max_error=config.target.max_error,
        confidence=config.target.confidence,
        audited=make_policy(config.policy).promises,
    )


class Held(NamedTuple):
    """A file of answers that were paid for elsewhere. `workers` are places in `names`, where None is the expert."""

    tasks: Ints
    workers: Ints
    labels: Ints
    confidences: Floats
    names: list[str | None]
    notes: list[str]  # on rows that were left out

    @classmethod
    def read(cls, folder: Path, config: Config, held: HeldFile, terms: Terms) -> "Held":
        source, options = folder / held.file, tables.ReadOptions(labels=terms.labels)
        hint = ' If it has one label for each task and no worker column, add worker = "a name".' * (not held.worker)
        with _reading(f"The held file {held.file} cannot be used. ", hint):
            named = tables.read_tasks(source).with_columns(worker=pl.lit(held.worker)) if held.worker else source
            answers = tables.read_answers(named, options)
        with _reading(f"The held file {held.file} does not fit {config.tasks}. "):
            answers = tables.read_held(answers, terms.tasks, terms.classes)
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
        return cls(task, worker, label, answers.confidence[kept], names, answers.notes)

    def add(self, change: Change) -> list[str]:
        """Record the answers and return the notes, once: a worker who replaces another must not inherit them."""
        digest = hashlib.sha256(b"".join(column.tobytes() for column in self[:4]) + repr(self.names).encode())
        if digest.hexdigest() not in change.book.imported:
            codes = np.array([EXPERT if name is None else _worker(change, name) for name in self.names], np.int32)
            change.engine.hold(self.tasks, codes[self.workers], self.labels, self.confidences)
            change.record(Imported(digest.hexdigest()))
            return self.notes
        return []


@contextmanager
def _reading(before: str = "", after: str = "") -> Iterator[None]:
    """Put a table's error in a campaign's terms."""
    try:
        yield
    except InputError as error:
        no_options = " A campaign has no such option, so change the file itself." * (" --" in str(error))
        raise InputError(f"{before}{error}{no_options}{after}") from None


def _worker(change: Change, name: str) -> int:
    member = change.book.members.get(name)
    if member is None:  # known only by their past answers
        worker = change.engine.join(0)
        change.engine.move(worker, Presence.AWAY)
        change.record(Enrolled(name, "held", "held", worker, listed=False, active=False))
        return worker
    return _worker(change, f"{name} (held)") if member.worker is None else member.worker
