"""What a job delivered, in users' names."""

import math
from collections.abc import Hashable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from labelsure.arrays import Floats
from labelsure.codes import EXPERT, SKIPPED, Settled
from labelsure.engine import Outcome, queries
from labelsure.engine.classes import ClassQuality, poor_classes
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.job.estimate import Estimate, error_sentence
from labelsure.job.ids import Ids
from labelsure.job.savings import ByText
from labelsure.job.spec import JobSpec
from labelsure.job.verdict import Verdict
from labelsure.job.worker import Answer
from labelsure.results.continuation import Continuation, ExpertAnswer
from labelsure.results.frames import with_columns
from labelsure.results.notebook import as_html

if TYPE_CHECKING:
    import polars as pl

    from labelsure.assurance.certificate import Certificate

SETTLED_NAMES = {how: None if how == Settled.NOT_YET else how.name.lower() for how in Settled}


class WorkerUse(NamedTuple):
    answers: int  # bought in this run, skips included
    cost: float
    accuracy: float | None  # estimated agreement with the expert on a random task; None if unknown, and for the expert
    accuracy_range: tuple[float, float] | None  # its 95% interval


class Names(NamedTuple):
    """What the user calls the job's rows and labels."""

    ids: Ids
    labels: Sequence[Hashable]
    table: Any = None  # the rows as the user gave them, if they gave a table


class Result:
    """The labels, how each was settled, what they cost, and what is promised about them.

    >>> import labelsure
    >>> expert = labelsure.Worker("lead", price=0.5, answer=lambda numbers: [number % 2 for number in numbers])
    >>> result = labelsure.label([7, 8], labels=[0, 1], workers=[], expert=expert)
    >>> result.labels, result.assured, result.cost
    ({7: 1, 8: 0}, True, 1.0)
    """

    def __init__(
        self,
        outcome: Outcome,
        job_spec: JobSpec,
        names: Names,
        workers: Sequence[str],
        expert: dict[str, object],
        verdict: Verdict | None = None,
    ) -> None:
        """`workers` names each worker by code, with the expert last. `expert` says who that is, for the certificate."""
        self.outcome = outcome
        self.verdict = verdict  # from the policy "pass-or-fail"
        self._job_spec, self._workers, self._expert = job_spec, workers, expert
        self._ids, self._labels, self._table = names

    @cached_property
    def labels(self) -> dict[Any, Any]:
        """Each task's label, in the order of the tasks: None if it is not settled, or was skipped by the expert."""
        return dict(zip(self._ids.rows, self._label_column(self._ids, self._labels), strict=True))

    @cached_property
    def settled(self) -> dict[Any, str | None]:
        """How each task was settled: "expert", "audited", "released", or None if it is not."""
        return dict(zip(self._ids.rows, self._settled_column(self._ids), strict=True))

    @cached_property
    def frame(self) -> Any:
        """Your table with the columns `label`, `settled` and `confidence`: the chance that the expert would agree.

        If the tasks were not a table in memory, it is a Polars frame.
        """
        import polars as pl

        ids, table = self._ids, self._table
        chances = ids.per_row(1 - self._risks).round(4).tolist()
        columns = {
            "label": self._label_column(ids, self._labels),
            "settled": self._settled_column(ids),
            "confidence": [None if math.isnan(chance) else chance for chance in chances],
        }
        return with_columns(pl.DataFrame({"task": ids.rows}, strict=False) if table is None else table, columns)

    @cached_property
    def certificate(self) -> "Certificate":
        """What `labelsure verify` rechecks. It holds the audit only once the result is assured."""
        from labelsure.results.certification import certify

        return certify(self.outcome, self._job_spec, self._expert)

    def certified_labels(self) -> "pl.DataFrame":
        """The table that the certificate covers: `task`, `label` and `settled`, as text."""
        import polars as pl

        ids = self._job_spec.ids
        columns = list(map(str, ids.rows)), self._label_column(ids, self._job_spec.labels), self._settled_column(ids)
        frame = pl.DataFrame(columns, dict.fromkeys(("task", "label", "settled"), pl.String), orient="col")
        return frame if self.assured else frame.with_columns(assured=pl.lit("no"))

    def export(
        self, labels: str | PathLike[str] | None = None, *, certificate: str | PathLike[str] | None = None
    ) -> None:
        """Write the two files that `labelsure verify` takes, or either of them."""
        from labelsure.tables import write_table

        if labels is not None:
            write_table(self.certified_labels(), Path(labels))
        if certificate is not None:
            try:
                Path(certificate).write_text(self.certificate.to_json(), encoding="utf-8")
            except OSError as error:
                raise InputError(f"Cannot write {certificate}: {error.strerror}. Choose another place.") from None

    @property
    def assured(self) -> bool:
        return self.outcome.assured

    @property
    def reason(self) -> str | None:
        """Why the result is not assured."""
        return self.outcome.reason

    @property
    def remark(self) -> str | None:
        """What the policy has to say, such as that the workers cannot reach the target."""
        return self.outcome.remark

    @property
    def promise(self) -> str:
        if not self.assured:
            return f"Not assured. {self.reason}"
        job = self.outcome.job
        return job.target.promise(job.rows, self.unlabelled)

    @property
    def unlabelled(self) -> int:
        """How many tasks have no label because the expert skipped them."""
        return self.outcome.job.count_rows(self.outcome.labels == SKIPPED)

    @property
    def cost(self) -> float:
        """All that was paid in this run, to the workers and the expert."""
        return money.to_float(self.outcome.spent)

    @property
    def bill(self) -> dict[str, float]:
        """The cost by purpose: pilot, learning, routing, audit and left_to_expert."""
        return {purpose.name.lower(): money.to_float(units) for purpose, units in self.outcome.bill.items()}

    @property
    def by_text(self) -> ByText:
        """How many `tasks` the text model settled with no answer bought, and what one answer each would have cost."""
        return self.outcome.by_text

    @cached_property
    def estimated_error(self) -> float | None:
        """The share of wrong labels that the answers and the audit suggest. An estimate: only `promise` is assured."""
        if self.outcome.plan is None:
            return 0.0 if self.assured else None
        return float(np.nansum(self._ids.per_row(self._risks))) / self.outcome.job.rows

    @property
    def error_rate(self) -> Estimate | None:
        """The share of wrong labels with its 95% interval, which assumes nothing about workers. None if not assured."""
        return self.outcome.shares.wrong if self.outcome.shares else None

    @property
    def shares(self) -> dict[Any, Estimate] | None:
        """Likewise, the share of the tasks that the expert would put in each class. Counting `labels` is biased."""
        return dict(zip(self._labels, self.outcome.shares.classes, strict=True)) if self.outcome.shares else None

    @cached_property
    def workers(self) -> dict[str, WorkerUse]:
        """What each worker, and the expert, was used for."""
        outcome = self.outcome
        bought, _, costs = queries.usage(outcome.answers, outcome.failed_calls, outcome.workers)
        accuracies = [*np.transpose(outcome.estimates.accuracies()).tolist(), [math.nan] * 3]
        return {
            name: WorkerUse(
                used, cost, None if math.isnan(accuracy) else accuracy, None if math.isnan(low) else (low, high)
            )
            for name, used, cost, (accuracy, low, high) in zip(
                self._workers, bought.tolist(), costs.tolist(), accuracies, strict=True
            )
        }

    @cached_property
    def classes(self) -> dict[Any, ClassQuality]:
        """Each class's audit, and its estimated recall and precision."""
        return dict(zip(self._labels, self.outcome.classes, strict=True))

    @cached_property
    def answers(self) -> list[Answer]:
        """Every answer, held ones included. Pass them as `answers=` to go on from here, under the same audit."""
        answers, tasks, labels = self.outcome.answers, self._ids.tasks, [*self._labels, None]
        columns = answers.task, answers.worker, answers.label, answers.confidence.astype(float).round(7)
        rows = [
            Answer(tasks[task], self._workers[worker], labels[label], None if sure != sure else sure)
            for task, worker, label, sure in zip(*(column.tolist() for column in columns), strict=True)
        ]
        audit, target = self.outcome.audit, self.outcome.job.target
        continuation = Continuation(audit, self._ids, self._labels, target, self._workers[-1]) if audit.plan else None
        for place in np.flatnonzero(answers.worker == EXPERT).tolist():
            rows[place] = own = ExpertAnswer(*rows[place])
            own.continuation = continuation
        return rows

    def __str__(self) -> str:
        if self.verdict:
            return f"{self.verdict}\nCost {money.show(self.cost)}."
        job, settled = self.outcome.job, self.outcome.settled
        released, audited, expert = (
            job.count_rows(settled == how) for how in (Settled.RELEASED, Settled.AUDITED, Settled.EXPERT)
        )
        cost = (
            f"Cost {money.show(self.cost)}: {released:,} tasks released, {audited:,} audited, "
            f"{expert:,} labelled by the expert."
        )
        error, poor = error_sentence(self.error_rate), poor_classes(self._labels, self.outcome.classes)
        if self.error_rate and self.error_rate.high > job.target.max_error:
            error = f"{error} The promise is a separate, tighter bound."
        return "\n".join(filter(None, [self.promise, cost, error, self.by_text.sentence, poor, self.remark]))

    def __repr__(self) -> str:
        tasks = f"{self.outcome.job.rows:,} tasks" + f", {self.unlabelled:,} with no label" * bool(self.unlabelled)
        return f"<Result: {tasks}, assured={self.assured}, cost={money.show(self.cost)}>"

    def _repr_html_(self) -> str:
        workers = [
            [
                name,
                f"{use.answers:,}",
                money.show(use.cost),
                _share(use.accuracy),
                " to ".join(map(_share, use.accuracy_range or ())),
            ]
            for name, use in sorted(self.workers.items(), key=lambda pair: -pair[1].cost)
        ]
        shares = self.shares or {}
        classes = [
            [str(label), f"{each.delivered:,}", _share(each.recall), _share(each.precision), str(shares.get(label, ""))]
            for label, each in sorted(self.classes.items(), key=lambda pair: (not pair[1].poor, pair[1].delivered))
        ]
        tables = [
            (["Worker", "Answers", "Cost", "Estimated accuracy", "95% interval"], workers),
            (["Class", "Tasks", "Estimated recall", "Estimated precision", "True share (95% interval)"], classes),
        ]
        return as_html(str(self).splitlines(), tables)

    @cached_property
    def _risks(self) -> Floats:
        """Per task: the chance that its label is not the expert's. NaN without a label, or if nothing was audited."""
        outcome = self.outcome
        risks = np.where(outcome.labels >= 0, 0.0, np.nan)
        released = np.flatnonzero(outcome.settled == Settled.RELEASED)
        risks[released] = outcome.risks(released) if outcome.plan else np.nan
        return risks

    def _label_column(self, ids: Ids, labels: Sequence[Hashable]) -> list[Any]:
        return list(map([*labels, None].__getitem__, ids.per_row(self.outcome.labels).clip(SKIPPED).tolist()))

    def _settled_column(self, ids: Ids) -> list[str | None]:
        return list(map(SETTLED_NAMES.__getitem__, ids.per_row(self.outcome.settled).tolist()))


def _share(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"
