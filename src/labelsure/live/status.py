"""Where a campaign stands. It is read from a summary in the ledger, so that it needs no replay and no NumPy."""

import json
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from labelsure.errors import needs_extra
from labelsure.live.folder import LEDGER, read_settings

_CLASSES_SHOWN = 10
_SECONDS_FRESH = 2  # a running campaign writes its summary every second
_SUMMARY = "SELECT CAST(status AS TEXT), time, event = (SELECT max(number) FROM events) FROM summary"


class Phase(StrEnum):
    READY = "ready"  # the next round can be planned
    WAITING = "waiting"  # for answers
    NO_WORKERS = "no-workers"  # for someone to join, bid or come back
    PAUSED = "paused"
    BUDGET = "budget"
    EXPERT_LIMIT = "expert-limit"
    DONE = "done"


@dataclass(frozen=True)
class WorkerStatus:
    name: str
    kind: str
    expert: bool
    presence: str  # "here", "away", "gone" from the auction, or "invited" to bid
    price: float | None
    answers: int  # bought by this campaign
    waiting: int
    cost: float
    held: int = 0


@dataclass(frozen=True)
class ClassStatus:
    """Recall and precision are estimated from the audit."""

    label: str
    tasks: int  # that are settled with this label
    recall: float | None
    precision: float | None
    poor: bool


@dataclass(frozen=True)
class Status:
    phase: Phase
    assured: bool
    tasks: int
    settled: int
    unlabelled: int  # settled with no label, since the expert skipped them
    round: int
    spent: float
    reserved: float  # the most that the open requests can cost
    budget: float | None
    forecast: tuple[float, float] | None
    strikes: int
    max_strikes: int | None
    expert_forecast: int | None
    expert_wanted: int | None  # the expert's total of tasks, if the requester can agree to it
    expert_cost: float | None  # of those
    expert_alone: float | None  # once it is done: what the job would cost with no worker
    remark: str | None  # the policy's
    warnings: list[str]  # on tasks with no label, and poor classes
    commitment: str  # the SHA-256 of the audit's secret
    workers: list[WorkerStatus]
    classes: list[ClassStatus]

    @property
    def has_workers(self) -> bool:
        return any(worker.presence == "here" and not worker.expert for worker in self.workers)

    @property
    def classes_to_show(self) -> list[ClassStatus]:
        """Those that most need watching: the poor ones, and then the smallest."""
        return sorted(self.classes, key=lambda each: (not each.poor, each.tasks))[:_CLASSES_SHOWN]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"workers": list(map(vars, self.workers)), "classes": list(map(vars, self.classes))}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Status":
        workers = [WorkerStatus(**worker) for worker in fields["workers"]]
        forecast = fields["forecast"] and tuple(fields["forecast"])
        classes = [ClassStatus(**each) for each in fields["classes"]]
        fields = {
            **fields,
            "phase": Phase(fields["phase"]),
            "forecast": forecast,
            "workers": workers,
            "classes": classes,
        }
        return cls(**fields)


def read_status(folder: Path) -> Status | None:
    """None if the campaign has not started."""
    url = read_settings(folder).get("database")
    if url is None and (status := _from_summary(folder / LEDGER)):
        return status

    with needs_extra("live"):
        from labelsure.live.ledger import Ledger
    with closing(Ledger(folder, url)) as ledger:
        if not ledger.has_begun():
            return None
        with ledger.reading() as connection:
            if status := _if_fresh(connection.exec_driver_sql(_SUMMARY).first()):
                return status

    from labelsure.live.campaign import LiveCampaign  # a process was killed before it could write its summary

    with LiveCampaign.open(folder) as campaign:
        return campaign.status()


def _from_summary(file: Path) -> Status | None:
    """The usual case, without SQLAlchemy, whose import would take longer than all the rest."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=rw", uri=True)) as database:
        database.execute("PRAGMA fullfsync = ON")  # as the ledger does: the last connection to close writes to the file
        return _if_fresh(database.execute(_SUMMARY).fetchone())
    return None


def _if_fresh(summary: Any) -> Status | None:
    if summary is not None:
        text, written_at, latest = summary
        if latest or 0 <= time.time() - written_at < _SECONDS_FRESH:
            with suppress(TypeError, KeyError, ValueError):  # written by another release
                return Status.from_json(json.loads(text))
    return None
