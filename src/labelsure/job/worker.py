"""Someone or something that answers, and what it answers with."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from labelsure.errors import InputError
from labelsure.job.money import price_to_units


@dataclass(frozen=True)
class Worker:
    """An LLM, a model or a person.

    Args:
        name: Names the worker in requests and results.
        price: What one answer costs. It may be 0.
        answer: Takes a list of tasks and returns or yields, for each, a label, `(label, confidence)`, a row of
            `predict_proba`, Hugging Face's `{"label", "score"}`, or None for a paid skip. It may be `async`.
            Only `label` needs it; with a `Campaign` you fetch the answers yourself.
        tasks: The only tasks that this worker can take.
        bid: In place of `price`: the least that the worker accepts for an answer. No policy can read it.
        slow: True for people, so that the job is planned in few rounds.
        batch_size: The most tasks in one call, which bounds what a function that fails can take down with it.
        concurrency: Calls at once, each on a thread. Without it, a plain function is called on your own thread.

    >>> Worker("keywords", price=0, answer=lambda texts: ["spam" if "$" in text else "ham" for text in texts]).name
    'keywords'
    """

    name: str
    price: float | None = None
    answer: Callable[[list[Any]], Any] | None = None
    _: KW_ONLY
    tasks: Iterable[Hashable] | None = field(default=None, repr=False)
    bid: float | None = field(default=None, repr=False)
    slow: bool = False
    batch_size: int = 1000
    concurrency: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError(f"A worker's name must be some text, not {self.name!r}.")
        if (self.price is None) == (self.bid is None):
            raise InputError(f"Give the worker {self.name!r} either price= (it may be 0) or, for a private cost, bid=.")
        price_to_units(self.price if self.bid is None else self.bid, f"The price or bid of {self.name!r}")
        if self.answer is not None and not callable(self.answer):
            raise InputError(f"answer= of {self.name!r} must be a function from a list of tasks to their labels.")
        if not all(
            isinstance(count, int) and count > 0
            for count in (self.batch_size, 1 if self.concurrency is None else self.concurrency)
        ):
            raise InputError(f"batch_size= and concurrency= of {self.name!r} must be whole numbers, 1 or more.")
        if isinstance(self.tasks, str):
            raise InputError(f"tasks= of {self.name!r} must be a collection of tasks, not one text.")


class Answer(NamedTuple):
    """One answer. The label is None for a skip."""

    task: Hashable
    worker: str
    label: Hashable | None
    confidence: float | None = None


class Request(NamedTuple):
    """Tasks for one worker, and the price of each answer."""

    worker: str
    tasks: list[Any]
    price: float
