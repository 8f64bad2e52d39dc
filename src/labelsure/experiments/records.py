"""What experiments measured: small and picklable, with plain amounts of money."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.job.target import Target

STAGES = np.linspace(0, 1, 101)  # the shares of the tasks settled at which a run's curves are sampled


@dataclass(frozen=True)
class WorkerFigures:
    """One run's columns, by worker code. NaN stands for unknown."""

    answers: Ints
    pay: Floats
    estimated: Floats  # accuracy, from the answers bought
    true: Floats  # accuracy
    bid: Floats  # NaN for a posted price
    profit: Floats  # pay less the cost of the work; NaN for a posted price


@dataclass(frozen=True)
class Run:
    cost: float  # all that the requester paid
    wrong: int  # delivered labels that differ from the expert's
    assured: bool
    bill: Mapping[str, float]  # the parts of `cost`
    expert_answers: int
    workers: WorkerFigures
    cost_curve: Floats  # spent so far, at each of STAGES
    remark: str | None = None  # the policy's
    regret_curve: Floats | None = None  # the regret so far, at each of STAGES
    figures: Mapping[str, float] = field(default_factory=dict)  # any others, by snake_case name; reports show them


@dataclass(frozen=True)
class Series:
    """One policy's runs at one target."""

    policy: str
    target: Target
    runs: Sequence[Run]

    @property
    def costs(self) -> Floats:
        return np.array([run.cost for run in self.runs])

    @property
    def wrong(self) -> Ints:
        return np.array([run.wrong for run in self.runs])


@dataclass(frozen=True)
class BidSweep:
    """What one worker would have made with each bid, had all else been the same."""

    policy: str
    worker: int
    cost: float
    bids: Floats
    profits: Floats


@dataclass(frozen=True)
class Study:
    """All that a report shows."""

    title: str
    tasks: int
    labels: int
    workers: Sequence[str]  # names, by code
    expert_price: float
    series: Sequence[Series]
    all_answers: float | None = None  # the price of every recorded answer
    same_workers: bool = True  # False if each run draws its own, so that a worker's figures cannot be averaged
    notes: Sequence[str] = ()  # sentences for the reader
    sweeps: Sequence[BidSweep] = ()

    @property
    def expert_alone(self) -> float:
        return self.expert_price * self.tasks
