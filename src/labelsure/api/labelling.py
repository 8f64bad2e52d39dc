"""The whole job in one call."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from typing import Any

from labelsure.api.campaign import Campaign
from labelsure.errors import InputError, LabelsureError, RunError
from labelsure.job.naming import as_list
from labelsure.job.worker import Worker
from labelsure.policies import Policy
from labelsure.results.result import Result

_TASKS_PER_CALL = 1000  # bounds what a function that fails can take down with it


def label(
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
) -> Result:
    """Label every task as cheaply as possible.

    With chance `confidence`, at most `max_error` of the labels differ from what the expert would have said. That
    assumes nothing about the workers.

    Args:
        tasks: Distinct ids or texts: a list, an array, or a pandas or Polars column.
        labels: The classes.
        workers: Those who may be asked.
        expert: The one whose answer counts as right.
        max_error: The share of labels that may be wrong, as 0.05 or "5%".
        confidence: The chance that the promise is kept.
        budget: The most to spend. If it runs out, the result is not assured.
        policy: A name from `labelsure.policies.POLICIES`, or a `Policy`.
        seed: For tests and experiments only: the promise needs fresh coins for each real run.
        answers: Answers already paid for, as rows of (task, worker, label[, confidence]) or a table. Those under the
            expert's name count as the expert's.
        ceiling: The price at which bidders start. Needed if any worker has `bid=`.
        wage_floor: The price below which no bidder's falls.

    Raises:
        InputError: An argument cannot be used. Nothing was bought.
        RunError: A worker failed or gave a bad answer. Its `answers` are all that was bought, and so are those of a
            KeyboardInterrupt.
    """
    workers = as_list(workers, "workers")
    campaign = Campaign(
        tasks,
        labels=labels,
        workers=workers,
        expert=expert,
        max_error=max_error,
        confidence=confidence,
        budget=budget,
        policy=policy,
        seed=seed,
        answers=answers,
        ceiling=ceiling,
        wage_floor=wage_floor,
    )
    name_to_worker = {worker.name: worker for worker in (*workers, expert)}
    for worker in name_to_worker.values():
        if worker.answer is None:
            raise InputError(f"{worker.name!r} has no answer= function. Give one, or use Campaign to tell answers.")
    try:
        while requests := campaign.ask():
            for request in requests:
                for start in range(0, len(request.tasks), _TASKS_PER_CALL):
                    _buy(campaign, name_to_worker[request.worker], request.tasks[start : start + _TASKS_PER_CALL])
    except Exception as error:
        bought = campaign.result().answers
        cause = str(error) if isinstance(error, LabelsureError) else f"The run failed with {error!r}."
        hint = f"The {len(bought):,} answers so far are kept: pass answers=error.answers to go on."
        raise RunError(f"{cause} {hint}", bought) from error.__cause__ or error
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["answers"] = campaign.result().answers
        interrupt.add_note("The answers so far are in this exception's .answers; pass them as answers= to go on.")
        raise
    return campaign.result()


def _buy(campaign: Campaign, worker: Worker, tasks: list[Any]) -> None:
    replies: list[Any] = []
    try:
        reply = worker.answer(list(tasks))  # type: ignore[misc]
        replies.extend(reply if hasattr(reply, "__next__") else as_list(reply, f"The reply of {worker.name!r}"))
        campaign.tell(worker.name, tasks, replies)
    except BaseException as error:
        # A reply of the wrong length cannot be matched to its tasks. A generator that failed part-way can.
        if len(replies) == len(tasks) or not isinstance(error, InputError):
            for task, answer in zip(tasks, replies, strict=False):
                with suppress(InputError):
                    campaign.tell(worker.name, [task], [answer])
        if isinstance(error, InputError) or not isinstance(error, Exception):
            raise
        raise RunError(f"The answer= function of {worker.name!r} raised {error!r}.") from error
