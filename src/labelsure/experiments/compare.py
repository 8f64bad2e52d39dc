"""Every policy at every target, on the same draws."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import astuple
from itertools import product
from typing import NamedTuple

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from labelsure.experiments.records import Run, Series
from labelsure.experiments.spread import spread
from labelsure.job.target import Target


class Trial(NamedTuple):
    policy: str
    target: Target
    seed: tuple[int, int]  # the study's seed and the run's number; it suits `run_policy` and `numpy.random.default_rng`


def compare(
    work: Callable[[Trial], Run],
    policies: Sequence[str],
    targets: Sequence[Target],
    *,
    runs: int,
    seed: int | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
) -> list[Series]:
    """Run `work`, which must pickle, on each trial. A terminal's standard error shows the progress."""
    seed = secrets.randbits(64) if seed is None else seed
    pairs = list(product(dict.fromkeys(policies), sorted(set(targets), key=astuple)))
    # Each policy runs once before any runs twice, so one that refuses the job says so early.
    trials = [Trial(policy, target, (seed, run)) for run in range(runs) for policy, target in pairs]
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        results = spread(work, trials, processes=processes, scheduler=scheduler)
        done = list(progress.track(results, len(trials), description="Runs"))
    return [Series(policy, target, done[i :: len(pairs)]) for i, (policy, target) in enumerate(pairs)]
