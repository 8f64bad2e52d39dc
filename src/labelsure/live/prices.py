"""Per-token prices. The budget reserves the most that a call can cost, and the policy sees what one tends to cost."""

from statistics import mean

import numpy as np

from labelsure import money
from labelsure.arrays import Ints
from labelsure.codes import EXPERT, SKIPPED, WITHDRAWN, Presence, Purpose
from labelsure.live.book import Book
from labelsure.live.config import Config
from labelsure.live.prompt import Prompt
from labelsure.live.specs import Llm, Spec

_LIKELY_OUTPUT_TOKENS = 10
_RECENT_ANSWERS = 500


def metered(config: Config) -> list[Llm]:
    return [spec for spec in config.specs if isinstance(spec, Llm) and spec.price is None]


def of_tokens(spec: Llm, read: int, written: int) -> int:
    return -(-(read * (spec.input_price or 0) + written * (spec.output_price or 0)) // 10**6)


def posted(book: Book, spec: Spec) -> int:
    """What one answer is expected to cost: for a per-token price, the mean of recent answers once there are any."""
    if not isinstance(spec, Llm) or spec.price is not None:
        return spec.price or 0
    rows, worker = book.state.requests.rows, book.current(spec)
    paid = rows.price[(rows.worker == worker) & (rows.label >= SKIPPED) & (rows.purpose != Purpose.HELD)]
    if len(paid):
        return int(paid[-_RECENT_ANSWERS:].mean())
    tasks = len(book.terms.tasks)
    read = mean(map(Prompt(spec, book.terms).likely_tokens, range(0, tasks, 1 + tasks // _RECENT_ANSWERS)))
    return of_tokens(spec, round(read), _LIKELY_OUTPUT_TOKENS)


def expert_alone(book: Book, config: Config) -> int:
    """What it would cost to have the expert answer every task, at today's prices."""
    return posted(book, config.expert) * book.state.job.tasks


def quote(book: Book, config: Config, tasks: Ints, workers: Ints, posted: Ints) -> Ints:
    prices = posted.copy()
    for spec in metered(config):
        own = workers == book.current(spec)
        prices[own] = _most(book, spec, tasks[own])
    return prices


def worst_case(book: Book, config: Config) -> int:
    """The bill if every worker, and then the expert, answered every task. Nobody is asked a task twice."""
    state, rows = book.state, book.state.requests.rows
    worker_to_spec = {book.current(spec): spec for spec in metered(config)}
    total = state.spent + state.reserved
    for worker in (EXPERT, *(member.worker for member in book.members.values() if member.active)):
        left = np.ones(state.job.tasks, bool)
        left[rows.task[(rows.worker == worker) & (rows.label != WITHDRAWN)]] = False
        if worker is None:
            total += (config.ceiling or 0) * state.job.tasks
        elif worker in worker_to_spec:
            total += money.total(_most(book, worker_to_spec[worker], np.flatnonzero(left)))
        elif book.presence(worker) != Presence.GONE:
            total += book.price(worker) * int(left.sum())
    return total


def _most(book: Book, spec: Llm, tasks: Ints) -> Ints:
    prompt = Prompt(spec, book.terms)
    return np.array([of_tokens(spec, prompt.most_tokens(task), spec.max_tokens) for task in tasks.tolist()], np.int64)
