"""One run: the engine, answered in bulk by recorded or simulated workers on tasks whose true labels are known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.auctions.sealed import Auction
from labelsure.codes import EXPERT
from labelsure.engine import Engine, Job, Outcome, State, new_secret, queries
from labelsure.experiments.records import STAGES, Run, WorkerFigures
from labelsure.job import money
from labelsure.job.content import Content
from labelsure.job.target import Target
from labelsure.policies import Policy


class Offer(NamedTuple):
    """One worker, in money units. A bidder's `price` is the ceiling, and they are assumed to bid their true cost."""

    price: int
    tasks: Ints | None = None
    bid: int | None = None


@dataclass(frozen=True)
class Environment:
    """`answer(tasks, workers)` returns the labels, and their confidences or None. The expert answers with `truth`."""

    truth: Ints
    labels: int
    expert_price: int
    offers: Sequence[Offer]
    accuracies: Floats  # each worker's true one
    answer: Callable[[Ints, Ints], tuple[Ints, Floats | None]]
    content: Content | None = None


def run_policy(
    environment: Environment,
    policy: Policy,
    target: Target,
    seed: object,
    *,
    audited: bool = True,
    auction: Auction | None = None,
    rates: Ints | None = None,
    estimate: bool = True,
) -> tuple[Run, Outcome]:
    """Run the job to its end. The outcome is large, and is for working out further figures.

    `rates`, with the expert's last, are paid for each answer in place of the prices that the policy sees.
    Without `estimate`, the workers' accuracies are left unknown: fitting them can take longer than the run.
    """
    audited, content = audited and policy.promises, environment.content
    job = Job(len(environment.truth), environment.labels, target, audited=audited, content=content)
    state = State(job, environment.expert_price, new_secret(seed))
    engine = Engine(state, policy, auction=auction, quote=lambda _, to, posted: posted if rates is None else rates[to])
    for offer in environment.offers:
        engine.join(offer.price, offer.tasks, bid=offer.bid)
    settled, spent = [0], [0.0]
    while True:
        ids = engine.ask()
        settled.append(queries.settled_count(state))
        spent.append(money.to_float(state.spent))
        if not len(ids):
            break
        engine.tell(ids, *_answers(environment, *queries.latest_requests(state, len(ids))))

    outcome = Outcome.of(engine)
    by_text = outcome.by_text
    run = Run(
        cost=money.to_float(outcome.spent),
        wrong=int(np.count_nonzero(outcome.labels != environment.truth)),
        assured=outcome.assured,
        bill={purpose.name.lower(): money.to_float(units) for purpose, units in outcome.bill.items()},
        expert_answers=int(np.count_nonzero(outcome.answers.worker == EXPERT)),
        workers=_worker_figures(environment, outcome, estimate),
        cost_curve=np.interp(STAGES * job.tasks, settled, spent),
        remark=outcome.remark,
        figures={"settled_by_text": by_text.tasks, "saved_by_text": by_text.expert_cost} if content else {},
    )
    return run, outcome


def _answers(environment: Environment, tasks: Ints, workers: Ints) -> tuple[Ints, Floats]:
    hired = slice(np.count_nonzero(workers == EXPERT), None)  # the expert's requests come first
    labels, confidences = np.empty(len(tasks), np.int32), np.full(len(tasks), np.nan, np.float32)
    labels[: hired.start] = environment.truth[tasks[: hired.start]]
    labels[hired], sure = environment.answer(tasks[hired], workers[hired])
    if sure is not None:
        confidences[hired] = sure
    return labels, confidences


def _worker_figures(environment: Environment, outcome: Outcome, estimate: bool) -> WorkerFigures:
    count = len(environment.offers)
    usage = queries.usage(outcome.answers, outcome.failed_calls, count)
    used, pay = usage.bought[:count], usage.costs[:count]
    bids = np.array([np.nan if offer.bid is None else money.to_float(offer.bid) for offer in environment.offers])
    estimated = outcome.estimates.accuracies().estimate if estimate else np.full(count, np.nan)
    return WorkerFigures(used, pay, estimated, environment.accuracies, bids, pay - bids * used)
