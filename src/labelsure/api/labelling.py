"""The whole job in one call."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import closing
from os import PathLike
from typing import Any

from labelsure.api.campaign import Campaign
from labelsure.api.workers import LLM
from labelsure.errors import InputError, LabelsureError, RunError
from labelsure.job.replies import as_list
from labelsure.job.worker import Worker
from labelsure.policies import Policy
from labelsure.results.result import Result


def label(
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
) -> Result:
    """Label every task as cheaply as possible.

    With chance `confidence`, at most `max_error` of the labels differ from what the expert would have said. That
    assumes nothing about the workers.

    >>> def parity(numbers):
    ...     return [number % 2 for number in numbers]
    >>> cheap, expert = Worker("cheap", price=0.001, answer=parity), Worker("expert", price=0.5, answer=parity)
    >>> result = label(range(10_000), labels=[0, 1], workers=[cheap], expert=expert, progress=False)
    >>> result.assured, result.labels[7], result.cost < 1000
    (True, 1, True)

    Args:
        tasks: A pandas or Polars frame, records or a table's path; or a list or a column of ids or texts.
        labels: The classes, or a dict from each to its description.
        workers: Those who may be asked. With none, labelsure learns from the texts and the expert alone.
        expert: The one whose answer counts as right.
        question: What LLMs and people are shown, with `{column}` for a task's value. A table needs one.
        image: A column of image URLs, or of files within `folder`.
        texts: One text for each task, or a column's name, to learn from. By default they are a table's shown columns,
            or the tasks if those are prose. False turns that off.
        embeddings: One vector for each task, a column's name or a .npy file; or the name or folder of a model that
            makes them on this machine (the extra `embed`).
        task_column: A table's column of ids. Without it: one with a usual name, else the index or the row number.
        encoding: Of a tasks file that is not in UTF-8.
        merge_duplicates: Whether a table's rows that are shown alike are asked about once, and get one label.
        max_error: The share of labels that may be wrong, as 0.05 or "5%".
        confidence: The chance that the promise is kept.
        budget: The most to spend. If it runs out, the result is not assured.
        max_sheets: The most rounds in which the expert is asked. A low cap can raise the bill.
        policy: A name from `labelsure.policies.POLICIES`, or a `Policy`.
        seed: For tests and experiments only: the promise needs fresh coins for each real run.
        answers: Answers already paid for, as rows of (task, worker, label[, confidence]) or a table. Those under the
            expert's name count as the expert's.
        ceiling: The price at which bidders start. Needed if any worker has `bid=`.
        wage_floor: The price below which no bidder's falls.
        folder: Keeps the job in a ledger. The same call then goes on after a crash, and the commands work on it.
        progress: Whether to show progress and spend. By default they are shown in a terminal or a notebook.

    Raises:
        InputError: An argument cannot be used. Nothing was bought.
        RunError: A worker failed or gave a bad answer. Its `answers` are all that was bought, and so are those of a
            KeyboardInterrupt.
    """
    workers = as_list(workers, "workers")
    arguments = dict(locals())
    with closing(Campaign(**arguments)) as campaign:
        step = "call again to go on" if folder else "pass answers=error.answers to go on"
        try:
            campaign.run()
        except Exception as error:
            result = campaign.result()
            if isinstance(error, InputError) and (folder or not result.outcome.audit.round):  # nothing is lost
                raise
            bought = result.answers
            cause = str(error) if isinstance(error, LabelsureError) else f"The run failed with {error!r}."
            hint = f"The {len(bought):,} answers so far are kept: {step}."
            raise RunError(f"{cause} {hint}", bought) from error.__cause__ or error
        except KeyboardInterrupt as interrupt:
            vars(interrupt)["answers"] = campaign.result().answers
            interrupt.add_note(f"The answers so far are kept: {step}.")
            raise
        return campaign.result()
