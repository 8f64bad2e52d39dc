"""Per-token prices. The budget reserves the most that a call can cost, and the policy sees what one tends to cost."""

import numpy as np

from labelsure import money
from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT, SKIPPED, Presence, Purpose
from labelsure.live.book import Book
from labelsure.live.config import Config
from labelsure.live.prompt import BYTES_PER_TOKEN, Prompt
from labelsure.live.specs import Llm, Spec

_LIKELY_OUTPUT_TOKENS = 10
_RECENT_ANSWERS = 500
_OVERRUN_MARGIN = 2  # times the largest overrun so far
_TELLING_SPREAD = 200  # bytes; prompts whose sizes differ by less say little about the cost of a byte


def metered(config: Config) -> list[Llm]:
    return [spec for spec in config.specs if isinstance(spec, Llm) and spec.price is None]


def of_tokens(spec: Llm, read: int, written: int) -> int:
    return -(-(read * (spec.input_price or 0) + written * (spec.output_price or 0)) // 10**6)


def posted(book: Book, spec: Spec) -> int:
    """What one answer is expected to cost: for a per-token price, the mean of recent ones that were not free."""
    if not isinstance(spec, Llm) or spec.price is not None:
        return spec.price or 0
    costs = _costs_today(book, spec, bought(book, book.current(spec)))
    if costs.any():
        return int(costs[costs > 0][-_RECENT_ANSWERS:].mean().round())
    prompt = Prompt(spec, book.terms)
    return of_tokens(spec, prompt.likely_tokens(book.tokens.sizes(prompt.template).mean()), _LIKELY_OUTPUT_TOKENS)


def expert_alone(book: Book, config: Config) -> int:
    """What it would cost to have the expert answer every task, at today's prices."""
    spec, state = config.expert, book.state
    if not isinstance(spec, Llm):
        return (spec.price or 0) * state.job.tasks
    ids, rows = bought(book, EXPERT), state.requests.rows
    if spec.price is not None:
        free = ids[(rows.label[ids] == SKIPPED) & (rows.price[ids] == 0)]
        return spec.price * (state.job.tasks - len(set(free.tolist()) - state.charges.keys()))
    prompt, costs = Prompt(spec, book.terms), _costs_today(book, spec, ids)
    sizes = book.tokens.sizes(prompt.template)
    seen, unseen = sizes[rows.task[ids]], len(sizes) - len(ids)
    size = (sizes.sum() - seen.sum()) / max(1, unseen)  # the mean of the tasks that the expert has not seen
    if not costs.any():
        return unseen * of_tokens(spec, prompt.likely_tokens(size), _LIKELY_OUTPUT_TOKENS)
    return round(float(costs.sum()) + unseen * _cost_at(size, spec, seen[costs > 0], costs[costs > 0]))


def quote(book: Book, config: Config, tasks: Ints, workers: Ints, posted: Ints) -> Ints:
    prices = posted.copy()
    for spec in metered(config):
        if (worker := book.current(spec)) is not None:
            own = workers == worker
            prices[own] = reserves(book, spec, worker, tasks[own])
    return prices


def reserves(book: Book, spec: Llm, worker: int, tasks: Ints) -> Ints:
    """The most that a call about each task can cost, with a margin for a server that has overrun that before."""
    if spec.price is not None:
        return np.full(len(tasks), spec.price, np.int64)
    prompt, overrun = Prompt(spec, book.terms), book.tokens.overrun(worker)
    read = prompt.fixed_tokens + _OVERRUN_MARGIN * overrun.read
    written = spec.max_tokens + _OVERRUN_MARGIN * overrun.written
    sizes, places = np.unique(book.tokens.sizes(prompt.template)[tasks], return_inverse=True)
    most = [min(of_tokens(spec, size + read, written), money.MAX_PRICE * money.UNIT) for size in sizes.tolist()]
    return np.array(most, np.int64)[places]


def worst_case(book: Book, config: Config) -> int:
    """The bill if every worker, and then the expert, answered every task. Nobody is asked a task twice."""
    state, rows = book.state, book.state.requests.rows
    worker_to_spec = {book.current(spec): spec for spec in config.specs if isinstance(spec, Llm)}
    total = state.spent + state.reserved
    for worker in (EXPERT, *(member.worker for member in book.members.values() if member.active)):
        if worker is None:
            total += (config.ceiling or 0) * state.job.tasks
            continue
        left, waiting = np.ones(state.job.tasks, bool), book.waiting(worker)
        left[rows.task[(rows.worker == worker) & (rows.label >= SKIPPED)]] = False
        if spec := worker_to_spec.get(worker):  # whose open requests are about to be priced again
            total += money.total(reserves(book, spec, worker, np.flatnonzero(left))) - money.total(rows.price[waiting])
        elif book.presence(worker) != Presence.GONE:
            total += book.price(worker) * (int(left.sum()) - len(waiting))
    return total


def bought(book: Book, worker: int | None) -> Ints:
    """The ids of a worker's answers and skips, without those that were held."""
    rows = book.state.requests.rows
    return np.flatnonzero((rows.worker == worker) & (rows.label >= SKIPPED) & (rows.purpose != Purpose.HELD))


def _costs_today(book: Book, spec: Llm, ids: Ints) -> Floats:
    """By their tokens where those are known, and else as they were paid."""
    costs = book.tokens.used(ids) @ np.array([spec.input_price, spec.output_price], float) / 10**6
    return np.where(costs > 0, costs, book.state.requests.rows.price[ids])


def _cost_at(size: float, spec: Llm, sizes: Ints, costs: Floats) -> float:
    """The likely cost for a prompt of this size, by a ridge regression that starts from the price of a byte."""
    usual, spread = (spec.input_price or 0) / 10**6 / BYTES_PER_TOKEN, sizes - sizes.mean()
    slope = (spread @ costs + _TELLING_SPREAD**2 * usual) / (spread @ spread + _TELLING_SPREAD**2)
    least = costs.min() * min(1, size / max(1, sizes.min()))
    return float(max(costs.mean() + slope * (size - sizes.mean()), least))
