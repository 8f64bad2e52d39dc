"""Comparing policies on simulated workers."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from labelsure.auctions.resampling import Resampling
from labelsure.experiments.compare import Trial, compare
from labelsure.experiments.records import BidSweep, Run, Study
from labelsure.experiments.scenario import Scenario
from labelsure.experiments.simulation import Simulation
from labelsure.experiments.spread import spread
from labelsure.job.target import Target
from labelsure.policies import make_policy
from labelsure.policies.paper.learner import Learner

_BIDS = 11  # tried in a sweep, besides the true cost
_DRAWS = (np.arange(1000) + 0.5) / 1000  # to average over a worker's own resampling


def simulate(
    scenario: Scenario,
    policies: Sequence[str] = (),
    *,
    runs: int = 1,
    seed: int | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    sweep_bids: bool = False,
    estimate: bool = True,
    title: str = "Simulation",
) -> Study:
    """Run each policy, by default the scenario's, on the same draws of workers and answers.

    With `sweep_bids`, each policy's first run is also repeated with other bids from its busiest bidder.
    With `estimate`, the workers' accuracies are fitted in that run, which is the one whose workers a report shows.
    """
    target, seed = Target.of(scenario.max_error, scenario.confidence), secrets.randbits(64) if seed is None else seed
    work, policies = partial(_run, scenario, estimate), policies or scenario.policies
    notes = [f"The workers are simulated. {scenario.description}".strip()]
    if any(isinstance(make_policy(policy), Learner) for policy in policies):
        notes.append("The paper's policies run here with no audit, to show where their own promise holds.")
    series = compare(work, policies, [target], runs=runs, seed=seed, processes=processes, scheduler=scheduler)
    study = Study(
        title, scenario.tasks, 2, scenario.names, scenario.expert_price, series, same_workers=False, notes=notes
    )
    if not sweep_bids or not any(group.cost for group in scenario.workers):
        return study
    jobs = [
        (Trial(one.policy, target, (seed, 0)), int(np.argmax((first.answers + 1) * np.isfinite(first.bid))))
        for one in series
        for first in [one.runs[0].workers]
    ]
    return replace(
        study, sweeps=list(spread(partial(_sweep, scenario), jobs, processes=processes, scheduler=scheduler))
    )


def _run(scenario: Scenario, estimate: bool, trial: Trial) -> Run:
    return Simulation(scenario, trial).run(estimate=estimate and trial.seed[1] == 0)


def _sweep(scenario: Scenario, job: tuple[Trial, int]) -> BidSweep:
    trial, worker = job
    simulation = Simulation(scenario, trial)
    costs, drawn = simulation.workers.costs, simulation.resampled()
    cost, own = float(costs[worker]), np.arange(len(costs)) == worker
    bids = np.union1d(np.linspace(scenario.wage_floor, simulation.ceiling, _BIDS), max(cost, scenario.wage_floor))
    prices, rates = (costs, None) if drawn is None else (drawn.prices, drawn.rates)
    pools = [simulation.play(np.where(own, bid, prices), rates)[0].workers for bid in bids]
    answers = np.array([pool.answers[worker] for pool in pools])
    if drawn is None:
        return BidSweep(
            trial.policy, worker, cost, bids, np.array([pool.pay[worker] for pool in pools]) - cost * answers
        )

    def mean_profit(bid: float) -> float:
        """The worker's own coin is averaged over, with the work at each price taken from the nearest runs."""
        chance = scenario.learning.resampling
        mine = Resampling.of(np.full(len(_DRAWS), bid), simulation.ceiling, chance, 0 * _DRAWS, _DRAWS)
        resampled = np.mean((mine.rates - cost) * np.interp(mine.prices, bids, answers))
        return float(chance * resampled + (1 - chance) * (bid - cost) * np.interp(bid, bids, answers))

    return BidSweep(trial.policy, worker, cost, bids, np.array([mean_profit(bid) for bid in bids]))
