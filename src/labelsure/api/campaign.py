"""The ask/tell campaign, in users' names."""

import inspect
import logging
import reprlib
import weakref
from collections.abc import Hashable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from labelsure.api.content import read_embeddings, read_texts
from labelsure.api.description import Description
from labelsure.api.holding import read_held
from labelsure.api.opening import open_campaign
from labelsure.api.progress import is_shown, showing_progress
from labelsure.api.rows import Rows
from labelsure.api.workers import LLM, as_number
from labelsure.arrays import Ints
from labelsure.codes import EXPERT, SKIPPED
from labelsure.engine import new_secret
from labelsure.errors import InputError, needs_extra
from labelsure.job import money
from labelsure.job.labels import Labels
from labelsure.job.replies import Replies, as_list, as_replies, check_count
from labelsure.job.target import Target
from labelsure.job.worker import Request, Worker
from labelsure.live.config.content import choose_content
from labelsure.live.config.settings import Config
from labelsure.live.control import roster
from labelsure.live.control.answers import record_answers
from labelsure.live.runner.runner import Runner
from labelsure.live.state.state import CampaignState
from labelsure.live.storage.base import PROGRAM_LOCK
from labelsure.policies import POLICIES, Policy, make_policy
from labelsure.results.result import Names, Result
from labelsure.workers.function import FunctionConnector
from labelsure.workers.specs import Llm

_LOG = logging.getLogger("labelsure")


class Campaign:
    """A labelling job whose answers you fetch yourself: `ask` what is needed, `tell` what came back, until `done`.

    The arguments are those of `label`, and workers need no `answer` function. `ask` calls any `LLM` by itself.

    >>> campaign = Campaign(["hi", "win $"], labels=["spam", "ham"], workers=[], expert=Worker("me", price=0.5))
    >>> campaign.ask()
    [Request(worker='me', tasks=['hi', 'win $'], price=0.5)]
    >>> campaign.tell("me", ["hi", "win $"], ["ham", "spam"])
    >>> campaign.done
    True
    """

    def __init__(
        self,
        tasks: Any,
        *,
        labels: Iterable[Hashable] | Mapping[Hashable, str],
        workers: Iterable[Worker | LLM] = (),
        expert: Worker | LLM,
        question: str | None = None,
        image: str | None = None,
        texts: Any = None,
        embeddings: Any = None,
        task_column: str | None = None,
        encoding: str | None = None,
        merge_duplicates: bool = True,
        max_error: float | str = 0.05,
        confidence: float | str = 0.95,
        budget: float | None = None,
        max_sheets: int | None = None,
        policy: str | Policy = "adaptive",
        seed: int | None = None,
        answers: Any = None,
        ceiling: float | None = None,
        wage_floor: float = 0,
        folder: str | PathLike[str] | None = None,
        progress: bool | None = None,
    ) -> None:
        if not (
            isinstance(expert, LLM) or (isinstance(expert, Worker) and expert.bid is None and expert.tasks is None)
        ):
            raise InputError(
                "The expert must be an LLM, or a Worker with a price who can take every task: no bid= or tasks=."
            )
        self._folder = None if folder is None else Path(folder).expanduser()
        self._progress, self._handed_out = progress, 0
        self._labels = Labels(as_list(labels, "labels"))
        chosen, target = make_policy(policy), Target.of(max_error, confidence)
        names = list(map(str, self._labels.names))
        meanings = list(labels.values()) if isinstance(labels, Mapping) else [None]
        keys = {
            "texts": None,  # until they are kept
            "embeddings": None,
            "question": question,
            "labels": dict(zip(names, meanings, strict=True)) if all(isinstance(m, str) for m in meanings) else names,
            "image": image,
            "max_error": target.max_error,
            "confidence": target.confidence,
            "budget": as_number(budget, "budget"),
            "max_sheets": max_sheets,
            "policy": chosen.name if chosen.name in POLICIES or isinstance(policy, str) else None,
            "ceiling": as_number(ceiling, "ceiling"),
            "wage_floor": as_number(wage_floor, "wage_floor"),
        }
        self._description = Description(keys, self._folder)
        for worker in (expert, *as_list(workers, "workers")):
            self._description.add(worker)
        config = self._description.config(task_column=task_column, encoding=encoding, merge_duplicates=merge_duplicates)
        asks = question is not None
        self._rows = Rows.read(tasks, config, audited=chosen.promises, has_question=asks, as_text=asks or bool(folder))

        self._resources = ExitStack()
        weakref.finalize(self, self._resources.close)
        self._core = open_campaign(config, chosen, self._folder, self._resources)
        self._begin(config, answers, seed, texts, embeddings)
        self._save()

    def ask(self) -> list[Request]:
        """Start the next round, and return its requests, one for each worker who is needed.

        The list is empty while requests are `waiting`, once the job is `done`, or when the budget has run out. With a
        folder, the first call also returns the requests that an earlier program left open.
        """
        if any(isinstance(spec, Llm) for spec in self._core.config.specs):
            self._run({})
        else:
            self._core.plan()
        with self._core.reading() as state:
            ids, start, self._handed_out = state.requests.open(), self._handed_out, len(state.requests)
            return self._requests(state, ids[ids >= start])

    def run(self) -> None:
        """Call the LLMs and the workers' own functions, until the job is done, stopped, or waiting for people."""
        functions, inputs = {}, self._rows.inputs
        for name, worker in self._description.workers.items():
            if isinstance(worker, Worker) and worker.answer:
                functions[name] = connector = FunctionConnector(name, worker.answer, inputs, self._labels)
                is_async = inspect.iscoroutinefunction(worker.answer) or inspect.isasyncgenfunction(worker.answer)
                connector.batch_size, connector.concurrency = worker.batch_size, worker.concurrency or int(is_async)
            elif isinstance(worker, Worker) and not (worker.slow and self._folder):
                raise InputError(
                    f"{name!r} has no answer= function. Give one, or use Campaign to tell answers. "
                    "A person who answers by file or on a page needs slow=True and folder=."
                )
        with self._core.storage.lock(PROGRAM_LOCK) as taken:
            if functions and not taken:
                raise InputError(f"Another program is calling the workers of {self._folder}. Wait for it to end.")
            self._run(functions)

    def tell(self, worker: str, tasks: Iterable[Hashable], answers: Iterable[Any]) -> None:
        """Record a worker's answers to some of their requests, in any form that a `Worker` function may return.

        The order does not matter, and telling an answer again changes nothing. If any is wrong, none is recorded.
        """
        tasks, answers = as_list(tasks, "tasks"), as_replies(answers, worker)
        check_count(worker, answers, tasks)
        codes, replies = self._rows.codes(tasks), Replies.read(answers, self._labels)
        with self._core.writing() as change:
            requests = change.state.requests
            ids = np.where(codes >= 0, requests.find(codes, self._code(change.state, worker)), -1)
            if (ids < 0).any():
                task = reprlib.repr(tasks[int(ids.argmin())])
                raise InputError(
                    f"{worker!r} was not asked about {task}. Tell only answers to the requests from ask()."
                )
            replies.check(answers, self._labels, [worker] * len(tasks), tasks)
            told = requests.label(ids)
            if (changed := (told >= SKIPPED) & (told != replies.labels)).any():
                task = reprlib.repr(tasks[int(changed.argmax())])
                raise InputError(f"{worker!r} has already answered {task} differently. The first answer is final.")
            record_answers(change, worker, ids, *replies)

    @property
    def waiting(self) -> list[Request]:
        """The requests that are not answered yet."""
        with self._core.writing() as change:  # which catches up with other processes
            return self._requests(change.state, change.state.requests.open())

    @property
    def done(self) -> bool:
        with self._core.writing() as change:
            return change.engine.done

    @property
    def forecast(self) -> tuple[float, float] | None:
        """The likely final bill, as a range, once the pilot has shown enough."""
        with self._core.reading() as state:
            forecast = state.forecast
        return None if forecast is None else (money.to_float(forecast.low), money.to_float(forecast.high))

    def result(self) -> Result:
        """What is settled so far. It is assured only when every task is."""
        with self._core.writing() as change:
            if change.engine.done:
                change.engine.lock()  # what is certified cannot be corrected afterwards
            return self._core.result(Names(self._rows.ids, self._labels.names, self._rows.table))

    def add_worker(self, worker: Worker | LLM) -> None:
        with self._core.writing() as change:
            self._description.add(worker, change.state.members)
            try:
                private, config = self._private(worker), self._description.config(only=worker)
            except InputError:
                del self._description.workers[worker.name]
                raise
            [spec] = config.workers
            roster.enrol(change, config, spec, private)
            self._core.storage.config = config.model_copy(update={"workers": [*self._core.config.workers, spec]})
        self._save()

    def withdraw(self, worker: str) -> None:
        """Stop waiting for a worker, and ask them nothing more until you `restore` them. Late answers still count."""
        with self._core.writing() as change:
            if (code := self._code(change.state, worker)) == EXPERT:
                raise InputError("The expert's requests cannot be withdrawn: the promise needs an answer to each.")
            roster.set_aside(change, code)

    def restore(self, worker: str) -> None:
        with self._core.writing() as change:
            roster.bring_back(change, self._code(change.state, worker))

    def set_price(self, worker: str, price: float) -> None:
        """Change the posted price of a `Worker`. Requests already made keep theirs."""
        with self._core.writing() as change:
            code, old = self._code(change.state, worker), self._description.workers.get(worker)
            if not isinstance(old, Worker):
                raise InputError(f"Only the price of a Worker can be changed here, and {worker!r} is not one.")
            change.engine.set_price(code, money.price_to_units(price))
            self._description.workers[worker] = replace(old, price=price)
        self._save()

    def set_budget(self, budget: float | None) -> None:
        """Cap what is spent in all, open requests included. Raising it lets a stopped campaign go on."""
        self._core.set_budget(None if budget is None else money.to_units(budget, "budget"))
        self._description.keys["budget"] = as_number(budget, "budget")
        self._save()

    def close(self) -> None:
        """Let go of the folder's ledger."""
        self._resources.close()

    def _save(self) -> None:
        if self._folder:
            self._core.save(self._description.settings())

    def _begin(self, config: Config, answers: Any, seed: int | None, texts: Any, embeddings: Any) -> None:
        if begun := self._core.storage.job_spec:
            self._rows = self._rows.in_order_of(begun)
            self._labels = Labels(sorted(self._labels.names, key=lambda label: begun.labels.index(str(label))))
        ids, job_spec, expert = self._rows.ids, self._rows.job_spec, config.expert.name
        texts, embeddings = read_texts(texts, self._rows), read_embeddings(embeddings, self._rows)
        content = choose_content(job_spec, texts, embeddings, progress=is_shown(self._progress))
        held, earlier = read_held(answers, ids, self._labels, expert)
        audits = filter(None, (run.audit_for(job_spec, ids, self._labels, expert) for run in earlier))
        audit = max(audits, key=lambda audit: len(audit.tasks), default=None)
        # A new audit of answers that are held must not meet the coins of the run that bought them, even under its seed.
        secret = audit.secret if audit else new_secret(None if seed is None else f"{seed} {len(held.tasks)}")
        name_to_private = {name: self._private(worker) for name, worker in self._description.workers.items()}
        self._core.follow(config, job_spec, content, secret, [held] * bool(len(held.tasks)), name_to_private)
        with self._core.writing() as change:
            if audit:
                change.engine.resume(audit)
            if not begun:
                change.engine.policy.check(change.engine.view())
        if self._folder:
            from labelsure.live.config.content_files import keep_content  # Polars, which a list in memory never needs

            self._description.keys |= keep_content(self._folder, job_spec, texts, embeddings)

    def _private(self, worker: Worker | LLM) -> roster.Private:
        if isinstance(worker, LLM):
            return roster.Private()
        own = (
            None if worker.tasks is None else self._rows.ids.codes(as_list(worker.tasks, f"tasks= of {worker.name!r}"))
        )
        if own is not None and len(own) and own.max() < 0:
            raise InputError(f"None of the tasks= of {worker.name!r} is in the job. Name them as in the job's tasks.")
        return roster.Private(
            None if own is None else own[own >= 0], None if worker.bid is None else money.price_to_units(worker.bid)
        )

    def _run(self, functions: Mapping[str, FunctionConnector]) -> None:
        """Call the LLMs and these functions, until nothing is left for them to do."""
        with needs_extra("live"):
            runner = Runner(self._core, _LOG.warning, functions)
        with showing_progress(self._progress) as update:
            runner.run(watch=update)

    def _code(self, state: CampaignState, worker: str) -> int:
        if worker not in state.members and worker != state.expert.name:
            raise InputError(f"There is no worker {worker!r}. The names are {reprlib.repr(state.names())}.")
        code = state.code(worker)
        assert code is not None, "a program's bidders have bid"
        return code

    def _requests(self, state: CampaignState, ids: Ints) -> list[Request]:
        requests, inputs = state.requests, self._rows.inputs
        ids = ids[np.lexsort((requests.price(ids), requests.worker(ids)))]
        breaks = np.flatnonzero(np.diff(requests.worker(ids)) | np.diff(requests.price(ids))) + 1
        names = state.names()
        return [
            Request(
                names[requests.worker(own[0])],
                inputs(requests.task(own).tolist()),
                money.to_float(requests.price(own[0])),
            )
            for own in np.split(ids, breaks)
            if len(own)
        ]
