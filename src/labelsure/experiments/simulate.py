"""Comparing policies on simulated workers."""

import secrets
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.auctions.resampling import Resampling, resample
from labelsure.auctions.sealed import Auction
from labelsure.engine import Outcome
from labelsure.experiments.compare import Trial, compare
from labelsure.experiments.environment import Environment, Offer, run_policy
from labelsure.experiments.population import Population
from labelsure.experiments.records import BidSweep, Run, Study
from labelsure.experiments.regret import Oracle
from labelsure.experiments.scenario import Scenario
from labelsure.experiments.spread import spread
from labelsure.job import money
from labelsure.job.target import Target
from labelsure.paper import CONSTRAINTS, SOLVERS, exact
from labelsure.policies import Policy, make_policy
from labelsure.policies.paper.explore_then_auction import ExploreThenAuction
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
    pools = [simulation.run_at(np.where(own, bid, prices), rates)[0].workers for bid in bids]
    answers = np.array([pool.answers[worker] for pool in pools])
    if drawn is None:
        return BidSweep(
            trial.policy, worker, cost, bids, np.array([pool.pay[worker] for pool in pools]) - cost * answers
        )

    def mean_profit(bid: float) -> float:
        """The mean over the worker's own resampling. Their work at each price is interpolated between the runs."""
        chance = scenario.learning.resampling
        mine = Resampling.of(np.full(len(_DRAWS), bid), simulation.ceiling, chance, 0 * _DRAWS, _DRAWS)
        resampled = np.mean((mine.rates - cost) * np.interp(mine.prices, bids, answers))
        return float(chance * resampled + (1 - chance) * (bid - cost) * np.interp(bid, bids, answers))

    return BidSweep(trial.policy, worker, cost, bids, np.array([mean_profit(bid) for bid in bids]))


class Simulation:
    """Bidders are paid by self-resampling under a CCB policy, and otherwise by the policy's own auction."""

    def __init__(self, scenario: Scenario, trial: Trial) -> None:
        self.scenario, self.trial = scenario, trial
        self.workers = Population(scenario, trial.seed)
        self.ceiling = scenario.ceiling or 0.0
        risk = scenario.learning.risk
        self.risk = 1 / scenario.tasks if isinstance(risk, str) else risk or trial.target.risk
        self.policy = self._configured(make_policy(trial.policy))

    def resampled(self) -> Resampling | None:
        """Everyone's prices under self-resampling. None if bids are sealed instead, or there are none."""
        workers, policy = self.workers, self.policy
        if not workers.bidders.any() or not isinstance(policy, Learner) or isinstance(policy, ExploreThenAuction):
            return None
        bids = np.maximum(workers.costs, self.scenario.wage_floor) * workers.bidders
        rng = np.random.default_rng([*self.trial.seed, 1])
        drawn = resample(policy, bids, self.ceiling, rng, self.scenario.learning.resampling)
        return Resampling(*(np.where(workers.bidders, own, workers.costs) for own in (drawn.prices, drawn.rates)))

    def run_at(self, prices: Floats, rates: Floats | None = None, *, estimate: bool = False) -> tuple[Run, Outcome]:
        """Bidders bid their `prices`. With `rates` nobody bids: the policy sees `prices`, and `rates` are paid."""
        workers, scenario = self.workers, self.scenario
        ceiling, expert = money.to_units(self.ceiling), money.to_units(scenario.expert_price)
        offers = [
            Offer(ceiling, bid=price) if bidder and rates is None else Offer(price)
            for price, bidder in zip(_units(prices).tolist(), workers.bidders, strict=True)
        ]
        environment = Environment(workers.truth, 2, expert, offers, workers.qualities, workers.answerer())
        return run_policy(
            environment,
            self.policy,
            self.trial.target,
            self.trial.seed,
            audited=not isinstance(self.policy, Learner),
            auction=Auction(money.to_units(scenario.wage_floor)),
            rates=None if rates is None else np.append(_units(rates), expert),
            estimate=estimate,
        )

    def run(self, *, estimate: bool = False) -> Run:
        workers, learning = self.workers, self.scenario.learning
        drawn = self.resampled()
        prices, rates = (workers.costs, None) if drawn is None else (drawn.prices, drawn.rates)
        run, outcome = self.run_at(prices, rates, estimate=estimate)
        bids = np.where(workers.bidders, workers.costs, np.nan)
        own = replace(run.workers, bid=bids, profit=(run.workers.pay - bids * run.workers.answers).round(6))

        constraint, solver = CONSTRAINTS[learning.constraint], SOLVERS[learning.solver or "exact"]
        constraint.check(len(workers.costs))
        expert, max_error = self.scenario.expert_price, self.trial.target.max_error
        oracle = Oracle(workers.qualities, workers.costs, expert, constraint, solver, max_error)
        penalty = self.scenario.tasks * workers.costs.sum() if learning.penalty is None else learning.penalty
        curve, figures = oracle.evaluate(outcome, self.policy, self.risk, float(penalty))
        return replace(run, workers=own, regret_curve=curve, figures=figures)

    def _configured(self, policy: Policy) -> Policy:
        if not isinstance(policy, Learner):
            return policy
        learning = self.scenario.learning
        usual = exact if self.workers.bidders.any() else policy.solver
        settings: dict[str, Any] = learning.model_dump() | {
            "constraint": CONSTRAINTS[learning.constraint],
            "solver": SOLVERS[learning.solver] if learning.solver else usual,
            "risk": self.risk,
        }
        return replace(policy, **{field.name: settings[field.name] for field in fields(policy) if field.init})


def _units(amounts: Floats) -> Ints:
    return np.array([money.price_to_units(amount, "The pay for an answer") for amount in amounts.tolist()], np.int64)
