"""The ask/tell campaign, in users' names."""

import reprlib
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from labelsure.api.holding import Held
from labelsure.arrays import Ints
from labelsure.auctions.sealed import Auction
from labelsure.codes import EXPERT, SKIPPED, Presence
from labelsure.engine import Engine, Job, Outcome, State, new_secret
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.job.labels import Labels
from labelsure.job.naming import Replies, Tasks, as_list
from labelsure.job.target import Target
from labelsure.job.worker import Request, Worker
from labelsure.policies import Policy, make_policy
from labelsure.results.result import Result


class Campaign:
    """A labelling job whose answers you fetch yourself: `ask` what is needed, `tell` what came back, until `done`.

    The arguments are those of `label`, and workers need no `answer` function.
    """

    def __init__(
        self,
        tasks: Iterable[Hashable],
        *,
        labels: Iterable[Hashable],
        workers: Iterable[Worker],
        expert: Worker,
        max_error: float | str = 0.05,
        confidence: float | str = 0.95,
        budget: float | None = None,
        policy: str | Policy = "adaptive",
        seed: int | None = None,
        answers: Any = None,
        ceiling: float | None = None,
        wage_floor: float = 0,
    ) -> None:
        if not isinstance(expert, Worker) or expert.bid is not None or expert.tasks is not None:
            raise InputError("The expert must be a Worker with a price, who can take every task: no bid= or tasks=.")
        self._tasks, self._labels = Tasks(tasks), Labels(as_list(labels, "labels"))
        self._names, self._codes = [expert.name], {expert.name: EXPERT}  # the expert's name stays last, at -1
        self._ceiling = None if ceiling is None else money.price_to_units(ceiling, "ceiling")
        auction = Auction(money.price_to_units(wage_floor, "wage_floor"))
        if self._ceiling is not None and self._ceiling < auction.wage_floor:
            raise InputError(f"wage_floor ({wage_floor}) is above ceiling ({ceiling}). Lower the floor.")

        held, chosen = Held.read(answers, self._tasks, self._labels, expert.name), make_policy(policy)
        job = Job(len(self._tasks), len(self._labels), Target.of(max_error, confidence), expert.slow, chosen.promises)
        audits = filter(
            None, (run.audit_for(job, self._tasks, self._labels, expert.name) for run in held.continuations)
        )
        audit = max(audits, key=lambda audit: len(audit.tasks), default=None)
        # A new audit of answers that are held must not meet the coins of the run that bought them, even under its seed.
        secret = audit.secret if audit else new_secret(None if seed is None else f"{seed} {len(held.tasks)}")
        self._engine = Engine(State(job, money.price_to_units(expert.price), secret), chosen, auction=auction)
        self.set_budget(budget)
        for worker in as_list(workers, "workers"):
            self.add_worker(worker)
        self._hold(held)
        if audit:
            self._engine.resume(audit)
        chosen.check(self._engine.view())

    def ask(self) -> list[Request]:
        """Start the next round, and return its requests, one for each worker who is needed.

        The list is empty while requests are `waiting`, once the job is `done`, or when the budget has run out.
        """
        return self._requests(self._engine.ask())

    def tell(self, worker: str, tasks: Iterable[Hashable], answers: Iterable[Any]) -> None:
        """Record a worker's answers to some of their requests: labels, `(label, confidence)` pairs, or None to skip.

        The order does not matter, and telling an answer again changes nothing. If any is wrong, none is recorded.
        """
        tasks, answers = as_list(tasks, "tasks"), as_list(answers, f"The reply of {worker!r}")
        if len(tasks) != len(answers):
            raise InputError(
                f"{worker!r} gave {len(answers):,} answers to {len(tasks):,} tasks. "
                "Give one for each task, in order, with None for a skip."
            )
        requests, codes = self._engine.state.requests, self._tasks.codes(tasks)
        ids = np.where(codes >= 0, requests.find(codes, self._code(worker)), -1)
        if (ids < 0).any():
            task = reprlib.repr(tasks[int(ids.argmin())])
            raise InputError(f"{worker!r} was not asked about {task}. Tell only answers to the requests from ask().")
        labels, confidences = Replies.read(answers, self._labels, [worker] * len(tasks), tasks)
        told = requests.rows.label[ids]
        if (changed := (told >= SKIPPED) & (told != labels)).any():
            task = reprlib.repr(tasks[int(changed.argmax())])
            raise InputError(f"{worker!r} has already answered {task} differently. The first answer is final.")
        self._engine.tell(self._engine.reopen(ids), labels, confidences)

    @property
    def waiting(self) -> list[Request]:
        """The requests that are not answered yet."""
        return self._requests(self._engine.state.requests.open())

    @property
    def done(self) -> bool:
        return self._engine.done

    @property
    def forecast(self) -> tuple[float, float] | None:
        """The likely final bill, as a range, once the pilot has shown enough."""
        forecast = self._engine.state.forecast
        return None if forecast is None else (money.to_float(forecast.low), money.to_float(forecast.high))

    def result(self) -> Result:
        """What is settled so far. It is assured only when every task is."""
        return Result(Outcome.of(self._engine), self._tasks.names, self._labels.names, list(self._names))

    def add_worker(self, worker: Worker) -> None:
        if not isinstance(worker, Worker):
            raise InputError(f"workers must be Worker objects, such as Worker('ana', price=0.05), not {worker!r}.")
        if worker.name in self._codes:
            raise InputError(f"Two workers are named {worker.name!r}. Give each, and the expert, a name of their own.")
        price = money.price_to_units(worker.price) if worker.bid is None else self._ceiling
        if price is None:
            raise InputError(f"{worker.name!r} bids, so pass ceiling=, the most that you would pay for an answer.")
        own = None if worker.tasks is None else self._tasks.codes(as_list(worker.tasks, f"tasks= of {worker.name!r}"))
        if own is not None and len(own) and own.max() < 0:
            raise InputError(f"None of the tasks= of {worker.name!r} is in the job. Name them as in the job's tasks.")
        bid = None if worker.bid is None else money.price_to_units(worker.bid)
        code = self._engine.join(price, None if own is None else own[own >= 0], slow=worker.slow, bid=bid)
        self._codes[worker.name] = code
        self._names.insert(code, worker.name)

    def withdraw(self, worker: str) -> None:
        """Stop waiting for a worker, and ask them nothing more until you `restore` them. Late answers still count."""
        code, requests = self._code(worker), self._engine.state.requests
        if code == EXPERT:
            raise InputError("The expert's requests cannot be withdrawn: the promise needs an answer to each.")
        self._engine.withdraw(np.flatnonzero(requests.rows.worker == code))
        self._engine.move(code, Presence.AWAY)

    def restore(self, worker: str) -> None:
        if (code := self._code(worker)) != EXPERT:
            self._engine.move(code, Presence.HERE)

    def set_price(self, worker: str, price: float) -> None:
        """Change a posted price. Requests already made keep theirs."""
        self._engine.set_price(self._code(worker), money.price_to_units(price))

    def set_budget(self, budget: float | None) -> None:
        """Cap what is spent in all, open requests included. Raising it lets a stopped campaign go on."""
        self._engine.budget = None if budget is None else money.to_units(budget, "budget")

    def _code(self, worker: str) -> int:
        if worker not in self._codes:
            raise InputError(f"There is no worker {worker!r}. The names are {reprlib.repr(self._names)}.")
        return self._codes[worker]

    def _requests(self, ids: Ints) -> list[Request]:
        rows = self._engine.state.requests.rows
        ids = ids[np.lexsort((rows.price[ids], rows.worker[ids]))]
        breaks = np.flatnonzero(np.diff(rows.worker[ids]) | np.diff(rows.price[ids])) + 1
        return [
            Request(
                self._names[rows.worker[own[0]]], self._tasks.named(rows.task[own]), money.to_float(rows.price[own[0]])
            )
            for own in np.split(ids, breaks)
            if len(own)
        ]

    def _hold(self, held: Held) -> None:
        for name in held.names:
            if name not in self._codes:  # known only by their past answers
                self.add_worker(Worker(name, price=0))
                self.withdraw(name)
        workers = np.array([self._codes[name] for name in held.names], np.int32)
        self._engine.hold(held.tasks, workers[held.workers], held.labels, held.confidences)
