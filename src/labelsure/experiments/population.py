"""Simulated workers, drawn for one run of a scenario."""

from collections.abc import Callable

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.experiments.scenario import Scenario


class Population:
    """Each pair of a task and a worker has one fixed random number, so every policy meets the same answers."""

    def __init__(self, scenario: Scenario, seed: tuple[int, ...]) -> None:
        rng, groups = np.random.default_rng(seed), scenario.workers
        counts = [group.count for group in groups]

        def draw(ranges: list[tuple[float, float]]) -> Floats:
            low, high = np.repeat(ranges, counts, axis=0).T
            return np.asarray(low + (high - low) * rng.random(len(low)))

        self._initial = draw([group.quality for group in groups])
        self._drift = np.repeat([group.drift for group in groups], counts)
        self._shared = np.repeat([group.shared for group in groups], counts)
        self.costs = draw([group.price or group.cost or (0, 0) for group in groups])
        self.bidders: Flags = np.repeat([group.cost is not None for group in groups], counts)
        self._worker_keys = rng.integers(2**64, size=sum(counts), dtype=np.uint64)
        self._task_keys = rng.integers(2**64, size=scenario.tasks, dtype=np.uint64)
        self._ease = rng.random(scenario.tasks)
        self.truth: Ints = rng.integers(2, size=scenario.tasks, dtype=np.int32)

    @property
    def qualities(self) -> Floats:
        """Each worker's share of right answers, if they took every task."""
        drifting = (self._initial + self._drift * np.linspace(0, 1, 101)[:, None]).clip(0, 1).mean(axis=0)
        return np.asarray(np.where(self._drift, drifting, self._initial) * (1 - self._shared))

    def answerer(self) -> Callable[[Ints, Ints], tuple[Ints, None]]:
        """For one run, whose requests come in order of worker."""
        given = np.zeros(len(self.costs), np.int64)

        def answer(tasks: Ints, workers: Ints) -> tuple[Ints, None]:
            chances = self._initial.take(workers)
            if self._drift.any():
                earlier = given[workers] + np.arange(len(workers)) - np.searchsorted(workers, workers)
                chances += self._drift[workers] * earlier / len(self.truth)
                given[:] += np.bincount(workers, minlength=len(given))
            if self._shared.any():
                chances[self._ease[tasks] < self._shared[workers]] = 0
            return self.truth.take(tasks) ^ (self._uniform(tasks, workers) >= chances), None

        return answer

    def _uniform(self, tasks: Ints, workers: Ints) -> Floats:
        """Uniform on [0, 1), by mixing two random keys: a table of all pairs would not fit in memory."""
        bits = self._task_keys.take(tasks) + self._worker_keys.take(workers)
        for _ in range(2):
            bits ^= bits >> np.uint64(32)
            bits *= np.uint64(0x9E3779B97F4A7C15)
        return np.asarray((bits >> np.uint64(11)).view(np.int64) / 2**53)
