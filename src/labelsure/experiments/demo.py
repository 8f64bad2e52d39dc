"""A generated job for `labelsure demo`, run through the public `label`."""

from functools import partial
from typing import NamedTuple

import numpy as np

from labelsure.api.labelling import label
from labelsure.arrays import Ints
from labelsure.experiments.tickets import LABELS, simulated_tickets
from labelsure.job.worker import Worker
from labelsure.results.result import Result

TASKS = 10_000
MAX_ERROR = 0.05
EXPERT_PRICE = 0.50

# Each worker's price, and chance of the right label on a plain task.
_POOL = {
    "tiny-llm": (0.0005, 0.84),
    "small-llm": (0.002, 0.92),
    "large-llm": (0.01, 0.97),
    "overpriced-llm": (0.04, 0.90),
    "careful-person": (0.08, 0.98),
    "guessing-person": (0.02, 0.35),
}
_MISLEADING = 0.04  # the share of tasks on which the workers tend to the same wrong label
_SEED = 1  # a simulation may be repeatable; real labelling needs fresh coins


class Demo(NamedTuple):
    result: Result
    wrong: int  # known only because the data are generated
    workers: list[Worker]  # the expert is last
    example: str  # of a ticket
    other_costs: dict[str, float]  # of the same job and promise, with less to go by


def run_demo() -> Demo:
    rng = np.random.default_rng(_SEED)
    truth = rng.choice(len(LABELS), TASKS, p=[0.5, 0.35, 0.15])
    apparent = (truth + (rng.random(TASKS) < _MISLEADING)) % len(LABELS)

    def worker(name: str, price: float, accuracy: float) -> Worker:
        seen = np.where(rng.random(TASKS) < 0.6, apparent, truth)
        mistakes = (rng.random(TASKS) > accuracy) * rng.integers(1, len(LABELS), TASKS)
        return _worker(name, price, (seen + mistakes) % len(LABELS))

    workers = [worker(name, *traits) for name, traits in _POOL.items()]
    expert = _worker("expert", EXPERT_PRICE, truth)
    texts = simulated_tickets(truth.tolist(), _SEED)
    run = partial(label, range(TASKS), labels=LABELS, expert=expert, max_error=MAX_ERROR, seed=_SEED)
    result = run(workers=workers, texts=texts)
    others = {"The text, and no workers": run(texts=texts).cost, "The workers, and no text": run(workers=workers).cost}
    wrong = sum(given != LABELS[truth[task]] for task, given in result.labels.items())
    return Demo(result, wrong, [*workers, expert], texts[0], others)


def _worker(name: str, price: float, codes: Ints) -> Worker:
    return Worker(name, price, lambda tasks: [LABELS[code] for code in codes[tasks]])
