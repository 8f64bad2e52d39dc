"""Small worlds in which every answer is fixed in advance, run on the real engine."""

import math
from typing import NamedTuple

import numpy as np

from labelsure.auctions.sealed import Auction
from labelsure.codes import EXPERT, Purpose
from labelsure.engine import Engine, Job, State, new_secret
from labelsure.job.money import UNIT, to_units
from labelsure.job.target import Target
from labelsure.paper import Additive
from labelsure.policies.paper.evidence import Evidence
from labelsure.policies.paper.learner import Learner


class Printed(Additive):
    """The linear constraint as the paper prints it, with no side condition. `need` may be given outright."""

    unit = 6.0

    def __init__(self, need=None):
        self._need = need

    def need(self, max_error):
        return self._need or super().need(max_error)

    def weight(self, edges):
        return edges

    def votes(self, qualities):
        return 1.0 * (qualities > 0.5)

    def smoothness(self, shift, workers):
        return 1 - math.exp(-workers * shift / 3)


def use_toy_setting(monkeypatch, *, nested=False):
    """Test after every task, with intervals so narrow that a few tasks decide."""

    def narrow(self, workers):
        share, radius = self.right[workers] / self.answers[workers], np.sqrt(math.log(4) / (2 * self.answers[workers]))
        low, high = (self.lower[workers], self.upper[workers]) if nested else (0, 1)
        self.lower[workers] = (share - radius).clip(low, high)
        self.upper[workers] = (share + radius).clip(self.lower[workers], high)

    monkeypatch.setattr(Evidence, "_narrow", narrow)
    monkeypatch.setattr(Learner, "_batch", lambda self, view, done: 1)


class Played(NamedTuple):
    answers: list[int]
    pay: list[float]
    explored: int
    team: set[int]  # numbered from 1
    asked: list[set[int]]  # for each task, in the order taken


def play(policy, rows, prices, *, ceiling=None, wage_floor=0, max_error=0.2, audited=False):
    """`rows[worker][t]` says if the worker is right on the t-th task taken. With a ceiling, prices are sealed bids."""
    rows = np.array([[int(right) for right in row] for row in rows])
    job = Job(rows.shape[1], 2, Target.of(max_error), audited=audited)
    engine = Engine(State(job, 0, new_secret(0)), policy, auction=Auction(to_units(wage_floor)))
    for price in map(to_units, prices):
        engine.join(price) if ceiling is None else engine.join(to_units(ceiling), bid=price)
    place = np.argsort(np.random.default_rng(engine.view().seed).permutation(job.tasks))
    while len(ids := engine.ask()):
        tasks, workers = (column[ids] for column in engine.state.requests.rows[:2])
        engine.tell(ids, np.where(workers == EXPERT, 1, rows[workers, place[tasks]]))
    all_rows = engine.state.requests.rows
    hired = all_rows.worker != EXPERT
    workers, places = all_rows.worker[hired], place[all_rows.task[hired]]
    return Played(
        np.bincount(workers, minlength=len(prices)).tolist(),
        (np.bincount(workers, all_rows.price[hired], len(prices)) / UNIT).tolist(),
        int((all_rows.purpose == Purpose.PILOT).sum()),
        set((all_rows.worker[all_rows.purpose == Purpose.ROUTING] + 1).tolist()),
        [set((workers[places == t] + 1).tolist()) for t in range(min(job.tasks, 20))],
    )


def random_world(seed, workers, tasks, *, lowest=0.7):
    """Rows, and whole prices from 1 to 5, among which there are ties."""
    rng = np.random.default_rng(seed)
    rows = rng.random((workers, tasks)) < rng.uniform(lowest, 1, (workers, 1))
    return rows, rng.integers(1, 6, workers).tolist()
