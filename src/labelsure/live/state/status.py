"""Where a campaign stands, in plain values. It imports no NumPy, so that `status` starts quickly."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from labelsure.job.estimate import Estimate
from labelsure.job.money import show
from labelsure.job.savings import ByText
from labelsure.job.verdict import Verdict

_CLASSES_SHOWN = 10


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
    share: Estimate | None  # of all tasks, by the expert's standard, once the job is assured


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
    error_rate: Estimate | None  # once it is assured
    verdict: Verdict | None
    by_text: ByText

    @property
    def progress(self) -> str:
        line = f"{self.settled:,} of {self.tasks:,} tasks settled. Spent {show(self.spent)}"
        if self.budget is not None:
            line += f" of {show(self.budget)}"
        if self.forecast:
            line += "; likely final bill " + " to ".join(dict.fromkeys(map(show, self.forecast)))
        return line + "."

    @property
    def findings(self) -> list[str]:
        return [str(each) for each in (self.remark, *self.warnings, self.verdict) if each]

    @property
    def has_workers(self) -> bool:
        return any(worker.presence == "here" and not worker.expert for worker in self.workers)

    @property
    def lost_workers(self) -> bool:
        """Whether it had workers, and has none now."""
        return not self.has_workers and any(not worker.expert and worker.kind != "held" for worker in self.workers)

    @property
    def classes_to_show(self) -> list[ClassStatus]:
        """Those that most need watching: the poor ones, and then the smallest."""
        return sorted(self.classes, key=lambda each: (not each.poor, each.tasks))[:_CLASSES_SHOWN]

    def to_json(self) -> dict[str, Any]:
        lists = {"workers": list(map(vars, self.workers)), "classes": list(map(vars, self.classes))}
        return vars(self) | lists | {"by_text": vars(self.by_text), "verdict": self.verdict and vars(self.verdict)}
