"""Per-token prices. The budget reserves the most that a call can cost, and the policy sees what one tends to cost."""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT, SKIPPED, Presence
from labelsure.job import money
from labelsure.live.config.settings import Config
from labelsure.live.state.state import CampaignState
from labelsure.workers.llm.prompt import BYTES_PER_TOKEN, Prompt
from labelsure.workers.specs import Llm, WorkerSpec

_LIKELY_OUTPUT_TOKENS = 10
_RECENT_ANSWERS = 500
_OVERRUN_MARGIN = 2  # times the largest overrun so far
_TELLING_SPREAD = 200  # bytes; prompts whose sizes differ by less say little about the cost of a byte


def metered(config: Config) -> list[Llm]:
    return [spec for spec in config.specs if isinstance(spec, Llm) and spec.price is None]


def posted(state: CampaignState, spec: WorkerSpec) -> int:
    """What one answer is expected to cost: for a per-token price, the mean of recent ones that were not free."""
    if not isinstance(spec, Llm) or spec.price is not None:
        return spec.price or 0
    costs = _costs_today(state, spec, bought(state, state.current(spec)))
    if costs.any():
        return int(costs[costs > 0][-_RECENT_ANSWERS:].mean().round())
    prompt = Prompt(spec, state.job_spec)
    return spec.cost(prompt.likely_tokens(state.tokens.sizes(prompt.template).mean()), _LIKELY_OUTPUT_TOKENS)


def expert_alone(state: CampaignState, config: Config) -> int:
    """What it would cost to have the expert answer every task, at today's prices."""
    spec = config.expert
    if not isinstance(spec, Llm):
        return (spec.price or 0) * state.job.tasks
    ids, requests = bought(state, EXPERT), state.requests
    if spec.price is not None:
        free = ids[(requests.label(ids) == SKIPPED) & (requests.price(ids) == 0)]
        return spec.price * (state.job.tasks - len(set(free.tolist()) - state.charges.keys()))
    prompt, costs = Prompt(spec, state.job_spec), _costs_today(state, spec, ids)
    sizes = state.tokens.sizes(prompt.template)
    seen, unseen = sizes[requests.task(ids)], len(sizes) - len(ids)
    size = (sizes.sum() - seen.sum()) / max(1, unseen)  # the mean of the tasks that the expert has not seen
    if not costs.any():
        return unseen * spec.cost(prompt.likely_tokens(size), _LIKELY_OUTPUT_TOKENS)
    return round(float(costs.sum()) + unseen * _cost_at(size, spec, seen[costs > 0], costs[costs > 0]))


def quote(state: CampaignState, config: Config, tasks: Ints, workers: Ints, posted: Ints) -> Ints:
    prices = posted.copy()
    for spec in metered(config):
        if (worker := state.current(spec)) is not None:
            own = workers == worker
            prices[own] = reserves(state, spec, worker, tasks[own])
    return prices


def reserves(state: CampaignState, spec: Llm, worker: int, tasks: Ints) -> Ints:
    """The most that a call about each task can cost, with a margin for a server that has overrun that before."""
    if spec.price is not None:
        return np.full(len(tasks), spec.price, np.int64)
    prompt, overrun = Prompt(spec, state.job_spec), state.tokens.overrun(worker)
    read = prompt.fixed_tokens + _OVERRUN_MARGIN * overrun.read
    written = spec.max_tokens + _OVERRUN_MARGIN * overrun.written
    sizes, places = np.unique(state.tokens.sizes(prompt.template)[tasks], return_inverse=True)
    most = [min(spec.cost(size + read, written), money.MAX_PRICE * money.UNIT) for size in sizes.tolist()]
    return np.array(most, np.int64)[places]


def worst_case(state: CampaignState, config: Config) -> int:
    """The bill if every worker, and then the expert, answered every task. Nobody is asked a task twice."""
    requests = state.requests
    worker_to_spec = {state.current(spec): spec for spec in config.specs if isinstance(spec, Llm)}
    total = state.spent + state.reserved
    for worker in (EXPERT, *(member.worker for member in state.members.values() if member.active)):
        if worker is None:
            total += (config.ceiling or 0) * state.job.tasks
            continue
        left, waiting = np.ones(state.job.tasks, bool), state.waiting(worker)
        left[requests.task(state.requests.answered(worker))] = False
        if spec := worker_to_spec.get(worker):  # whose open requests are about to be priced again
            total += money.total(reserves(state, spec, worker, np.flatnonzero(left))) - requests.cost(waiting)
        elif state.presence(worker) != Presence.GONE:
            total += state.price(worker) * (int(left.sum()) - len(waiting))
    return total


def bought(state: CampaignState, worker: int | None) -> Ints:
    """The ids of a worker's answers and skips, without those that were held."""
    ids = state.requests.answered(worker)
    return np.compress(~state.requests.held(ids), ids)


def _costs_today(state: CampaignState, spec: Llm, ids: Ints) -> Floats:
    """By their tokens where those are known, and else as they were paid."""
    costs = state.tokens.used(ids) @ np.array([spec.input_price, spec.output_price], float) / 10**6
    return np.asarray(np.where(costs > 0, costs, state.requests.price(ids)))


def _cost_at(size: float, spec: Llm, sizes: Ints, costs: Floats) -> float:
    """The likely cost for a prompt of this size, by a ridge regression that starts from the price of a byte."""
    usual, spread = (spec.input_price or 0) / 10**6 / BYTES_PER_TOKEN, sizes - sizes.mean()
    slope = (spread @ costs + _TELLING_SPREAD**2 * usual) / (spread @ spread + _TELLING_SPREAD**2)
    least = costs.min() * min(1, size / max(1, sizes.min()))
    return float(max(costs.mean() + slope * (size - sizes.mean()), least))
