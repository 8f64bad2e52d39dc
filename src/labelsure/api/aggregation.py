"""Labels from answers already held. Nobody checks them, so they carry no promise."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from labelsure.arrays import Floats, Ints
from labelsure.errors import InputError
from labelsure.models import Consensus, Votes, dawid_skene, majority_vote
from labelsure.tables import Answers, ReadOptions, Source, count, read_answers

METHODS: dict[str, Callable[[Votes], Consensus]] = {"dawid-skene": dawid_skene, "majority": majority_vote}


def aggregate(answers: Source, method: str = "dawid-skene", **options: Any) -> "Aggregation":
    """Give each task the label that its answers point to, and estimate each worker's accuracy.

    The result carries no promise: a mistake that the workers share cannot be seen in their answers.

    >>> aggregate([("a", "ana", "spam"), ("a", "bo", "spam"), ("a", "cy", "ham")], "majority").labels
    {'a': 'spam'}

    Args:
        answers: A path, a pandas or Polars frame, or a list of (task, worker, label).
        method: "dawid-skene" weighs workers by what they seem to get right; "majority" counts votes.
        options: Fields of `labelsure.tables.ReadOptions`, such as `worker_column="judge"`.
    """
    if (fit := METHODS.get(method.lower().replace("_", "-"))) is None:
        raise InputError(f"There is no method {method!r}. Choose {' or '.join(METHODS)}.")
    read = read_answers(answers, ReadOptions(**options))
    votes = Votes.of(read.task, read.worker, read.label, read.shape)
    return Aggregation(read, votes, fit(votes))


class Aggregation:
    """What `aggregate` found. Ids and labels are text, unless the source held integers, or true and false."""

    assured = False
    promise = "These labels carry no promise: confidences and accuracies are estimates, blind to shared mistakes."

    def __init__(self, answers: Answers, votes: Votes, consensus: Consensus) -> None:
        self._answers, self._votes, self._consensus = answers, votes, consensus
        self.notes = [*answers.notes]
        if alone := int(((consensus.compared == 0) & (self._answer_counts > 0)).sum()):
            self.notes.append(
                f"No accuracy can be estimated for {count(alone, 'worker')} who shared no task with another."
            )

    @cached_property
    def _answer_counts(self) -> Ints:
        return np.bincount(self._votes.worker, minlength=self._votes.workers)

    @cached_property
    def frame(self) -> pl.DataFrame:
        """A row for each task: task, label (null without answers), confidence, answers (not skips), and tied."""
        answers, consensus = self._answers, self._consensus
        labels = pl.Series([*answers.labels, None], strict=False, dtype=None if answers.labels else pl.String)
        return pl.DataFrame(
            {
                "task": answers.tasks.cast(answers.task_type),
                "label": labels.gather(consensus.labels),
                "confidence": _rounded(np.where(consensus.labels < 0, np.nan, consensus.confidences)),
                "answers": np.diff(self._votes.starts),
                "tied": consensus.tied,
            }
        )

    @cached_property
    def labels(self) -> dict[Any, Hashable | None]:
        """Each task's label, or None if all its answers are skips."""
        return dict(zip(self.frame["task"].to_list(), self.frame["label"].to_list(), strict=True))

    @cached_property
    def workers(self) -> pl.DataFrame:
        """A row for each worker: worker, answers (not skips), estimated accuracy, and compared.

        The estimate rests on the `compared` answers, to tasks that someone else answered too, and is null without any.
        """
        return pl.DataFrame(
            {
                "worker": self._answers.workers,
                "answers": self._answer_counts,
                "accuracy": _rounded(self._consensus.accuracies),
                "compared": self._consensus.compared,
            }
        )

    def __str__(self) -> str:
        labelled, tied = int((self._consensus.labels >= 0).sum()), int(self._consensus.tied.sum())
        return (
            f"Labelled {labelled:,} of {count(len(self._answers.tasks), 'task')}, with {count(tied, 'tie')}, from "
            f"{count(len(self._votes.label), 'answer')} by {count(self._votes.workers, 'worker')}.\n{self.promise}"
        )

    def __repr__(self) -> str:
        return f"<Aggregation: {count(len(self._answers.tasks), 'task')}, no promise>"


def _rounded(shares: Floats) -> pl.Series:
    return pl.Series(shares.round(4), nan_to_null=True)
