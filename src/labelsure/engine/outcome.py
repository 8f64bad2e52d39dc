"""What a campaign has delivered so far, in integer codes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from labelsure.arrays import Flags, Floats, Ints, read_only
from labelsure.assurance.audit import Plan
from labelsure.codes import SKIPPED, Purpose, Settled
from labelsure.engine.classes import ClassQuality, class_qualities
from labelsure.engine.core import Engine, Stop
from labelsure.engine.savings import settled_by_text
from labelsure.engine.shares import Shares, estimate_shares
from labelsure.engine.state import AuditSoFar, Job
from labelsure.job import money
from labelsure.job.savings import ByText
from labelsure.policies.view import AnswerLog

if TYPE_CHECKING:
    from labelsure.models import Estimates


@dataclass(frozen=True)
class Outcome:
    """A snapshot: later answers do not change it."""

    job: Job
    workers: int
    labels: Ints  # per task: a label, SKIPPED by the expert, or UNASKED if not settled
    settled: Ints  # per task: a `Settled`
    frozen: Ints  # per task: the label it was released with, or UNASKED
    answers: AnswerLog  # those given, held ones included
    failed_calls: AnswerLog  # paid for, with no answer
    classes: list[ClassQuality]
    shares: Shares | None
    spent: int
    audit: AuditSoFar = field(repr=False)
    reason: str | None  # why it is not assured
    remark: str | None  # the policy's
    by_text: ByText

    @classmethod
    def of(cls, engine: Engine) -> "Outcome":
        state, rows = engine.state, engine.state.requests.rows
        settled, labels = state.delivered()
        given = rows.label >= SKIPPED
        # A locked answer never changes, so if all rows are such, they need no copy.
        fixed = state.locked == len(given) and given.all()
        answers = AnswerLog._make(map(read_only, rows) if fixed else (column[given] for column in rows))
        reason = _reason(engine, state.job.count_rows(settled == Settled.NOT_YET))
        frozen = state.frozen.copy()
        return cls(
            state.job,
            len(state.pool),
            labels,
            settled,
            frozen,
            answers,
            state.failed_calls,
            class_qualities(state),
            estimate_shares(state),
            state.spent,
            AuditSoFar.of(state),
            reason,
            state.message,
            settled_by_text(state),
        )

    @property
    def assured(self) -> bool:
        return self.reason is None

    @property
    def plan(self) -> Plan | None:
        return self.audit.plan

    @cached_property
    def estimates(self) -> "Estimates":
        from labelsure.models import Estimates  # compiled code, which many runs never need

        shape = self.job.tasks, self.workers, self.job.labels
        return Estimates(self.answers[:4], shape, self.frozen, self.settled == Settled.AUDITED, self._given_risks)

    @cached_property
    def _given_risks(self) -> Floats:
        """Per task: the policy's own, scaled by the audit, or NaN."""
        from labelsure.models.audit_scale import audit_scale  # with compiled code, which many runs never need

        given = np.full(self.job.tasks, np.nan)
        given[self.audit.tasks] = self.audit.risks
        audited = (self.settled == Settled.AUDITED) & ~np.isnan(given)
        return np.asarray(np.minimum(1, given * audit_scale(self.struck[audited].sum(), given[audited].sum())))

    def risks(self, tasks: Ints) -> Floats:
        """The chance that each of these releases is wrong, scaled by the audit. The policy's own comes first."""
        risks = self._given_risks[tasks]
        if (unknown := np.isnan(risks)).any():
            risks[unknown] = self.estimates.risks(tasks[unknown])
        return np.asarray(risks)

    @property
    def struck(self) -> Flags:
        return np.asarray((self.settled == Settled.AUDITED) & (self.labels != self.frozen))

    @property
    def bill(self) -> dict[Purpose, int]:
        purposes = [purpose for purpose in Purpose if purpose != Purpose.HELD]
        paid = self.answers, self.failed_calls
        return {
            purpose: sum(money.total(rows.price[rows.purpose == purpose.value]) for rows in paid)
            for purpose in purposes
        }


def _reason(engine: Engine, unsettled: int) -> str | None:
    if unsettled and engine.stopped == Stop.BUDGET:
        return f"The budget ran out with {unsettled:,} tasks not settled. Raise it to go on."
    if unsettled:
        waiting = f", and {engine.state.open:,} requests wait for an answer" if engine.state.open else ""
        return f"{unsettled:,} tasks are not settled yet{waiting}."
    if not engine.state.job.audited:
        return f"The labels of the policy '{engine.policy.name}' were not audited, so they carry no promise."
    return None
