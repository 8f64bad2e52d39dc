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
class Status:
    phase: Phase
    assured: bool
    tasks: int
    settled: int
    round: int
    spent: float
    reserved: float  # the most that the open requests can cost
    budget: float | None
    forecast: tuple[float, float] | None
    strikes: int
    max_strikes: int | None
    expert_forecast: int | None
    expert_wanted: int | None  # in the phase EXPERT_LIMIT
    remark: str | None  # the policy's
    commitment: str  # the SHA-256 of the audit's secret
    workers: list[WorkerStatus]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"workers": [vars(worker) for worker in self.workers]}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Status":
        workers = [WorkerStatus(**worker) for worker in fields["workers"]]
        forecast = fields["forecast"] and tuple(fields["forecast"])
        fields = {**fields, "phase": Phase(fields["phase"]), "forecast": forecast, "workers": workers}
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
        return _if_fresh(database.execute(_SUMMARY).fetchone())
    return None


def _if_fresh(summary: Any) -> Status | None:
    if summary is not None:
        text, written_at, latest = summary
        if latest or 0 <= time.time() - written_at < _SECONDS_FRESH:
            with suppress(TypeError, KeyError, ValueError):  # written by another release
                return Status.from_json(json.loads(text))
    return None
