"""Answers that were paid for elsewhere, whether a program or a file holds them."""

import hashlib
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import EXPERT, SKIPPED, Presence
from labelsure.live.control import carrying
from labelsure.live.state.records import Enrolled, Imported
from labelsure.live.storage.base import Transaction


class HeldAnswers(NamedTuple):
    """`workers` are places in `names`, where None is the expert."""

    tasks: Ints
    workers: Ints
    labels: Ints
    confidences: Floats
    names: list[str | None]
    notes: Collection[str] = ()  # on rows that were left out
    undeclared: Collection[int] = ()  # places in `names` of the expert's names, if a file is not declared to be theirs
    fingerprints: Collection[str] = ()
    file: str = ""

    def without_blanks(self, real_skips: Flags | bool = False) -> "HeldAnswers":
        """A blank may only mean "not yet". Taken for the expert's skip, it would settle the task with no label."""
        by_worker = np.array([name is not None for name in self.names], bool)[self.workers]
        kept = real_skips | (self.labels != SKIPPED) | by_worker
        return self._replace(
            tasks=self.tasks[kept],
            workers=self.workers[kept],
            labels=self.labels[kept],
            confidences=self.confidences[kept],
        )

    def add(self, change: Transaction) -> list[str]:
        """Record the answers and return the notes, once: a worker who replaces another must not inherit them."""
        digest = hashlib.sha256(b"".join(column.tobytes() for column in self[:4]) + repr(self.names).encode())
        if digest.hexdigest() in change.state.imported:
            return []
        named = np.isin(self.workers, list(self.undeclared))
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
        return [*self.notes, *[note] * bool(doubted)]


def _worker(change: Transaction, name: str) -> int:
    member = change.state.members.get(name)
    if member is None:  # known only by their past answers
        worker = change.engine.join(0)
        change.engine.move(worker, Presence.AWAY)
        change.record(Enrolled(name, "held", "held", worker, listed=False, active=False))
        return worker
    return _worker(change, f"{name} (held)") if member.worker is None else member.worker
