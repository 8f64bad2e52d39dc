"""Where a campaign stands. It is read from a summary in the ledger, so that it needs no replay and no NumPy."""

import time
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from labelsure.live.folder import read_settings
from labelsure.live.ledger import Ledger, schema

_SECONDS_FRESH = 2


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
    answers: int
    waiting: int
    cost: float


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
    with closing(Ledger(folder, read_settings(folder).get("database"))) as ledger:
        if not ledger.open():
            return None
        with ledger.reading() as connection:
            summary = connection.execute(schema.summary.select()).first()
            last = connection.scalar(sa.func.max(schema.events.c.number).select())
    if last is None:
        return None
    if summary and (summary.event == last or 0 <= time.time() - summary.time < _SECONDS_FRESH):
        return Status.from_json(summary.status)

    from labelsure.live.campaign import LiveCampaign  # a process was killed before it could write its summary

    with LiveCampaign.open(folder) as campaign:
        return campaign.status()
