"""One run of one policy on simulated workers."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.auctions.resampling import Resampling, resample
from labelsure.auctions.sealed import Auction
from labelsure.engine import Outcome
from labelsure.experiments.compare import Trial
from labelsure.experiments.play import Crowd, Member, play
from labelsure.experiments.population import Population
from labelsure.experiments.records import Run
from labelsure.experiments.regret import Oracle
from labelsure.experiments.scenario import Scenario
from labelsure.job import money
from labelsure.paper import CONSTRAINTS, SOLVERS, exact
from labelsure.policies import Policy, make_policy
from labelsure.policies.paper.explore_then_auction import ExploreThenAuction
from labelsure.policies.paper.learner import Learner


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

    def play(self, prices: Floats, rates: Floats | None = None, *, estimate: bool = False) -> tuple[Run, Outcome]:
        """Bidders seal their `prices` as bids. Or, with `rates`, all prices are posted and the rates are paid."""
        workers, scenario = self.workers, self.scenario
        ceiling, expert = money.to_units(self.ceiling), money.to_units(scenario.expert_price)
        members = [
            Member(ceiling, bid=price) if bidder and rates is None else Member(price)
            for price, bidder in zip(_units(prices).tolist(), workers.bidders, strict=True)
        ]
        crowd = Crowd(workers.truth, 2, expert, members, workers.qualities, workers.answerer())
        return play(
            crowd,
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
        run, outcome = self.play(prices, rates, estimate=estimate)
        bids = np.where(workers.bidders, workers.costs, np.nan)
        own = replace(run.workers, bid=bids, profit=(run.workers.pay - bids * run.workers.answers).round(6))

        constraint, solver = CONSTRAINTS[learning.constraint], SOLVERS[learning.solver or "exact"]
        constraint.check(len(workers.costs))
        expert, max_error = self.scenario.expert_price, self.trial.target.max_error
        oracle = Oracle(workers.qualities, workers.costs, expert, constraint, solver, max_error)
        penalty = self.scenario.tasks * workers.costs.sum() if learning.penalty is None else learning.penalty
        curve, figures = oracle.judge(outcome, self.policy, self.risk, float(penalty))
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
