"""Going on from a stopped run under the same audit. A new audit would be a second chance to break the promise."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from labelsure.engine import AuditSoFar
from labelsure.job.ids import Ids
from labelsure.job.labels import Labels
from labelsure.job.spec import JobSpec
from labelsure.job.target import Target
from labelsure.job.worker import Answer


@dataclass(frozen=True, eq=False)
class Continuation:
    """An audit, and the job that it was for."""

    audit: AuditSoFar
    ids: Ids
    labels: Sequence[Hashable]
    target: Target
    expert: str

    def audit_for(self, job_spec: JobSpec, ids: Ids, labels: Labels, expert: str) -> AuditSoFar | None:
        """The audit in another run's codes, if that run makes the same promise."""
        promise = job_spec.target, len(ids.rows), len(ids.tasks), expert
        if not job_spec.audited or promise != (self.target, len(self.ids.rows), len(self.ids.tasks), self.expert):
            return None
        tasks, label_codes = ids.codes(self.ids.tasks), list(map(labels.code, self.labels))
        same_rows = ids.weights is None or np.array_equal(
            ids.weights[tasks], np.bincount(self.ids.codes(self.ids.rows))
        )
        if tasks.min() < 0 or None in label_codes or not same_rows:
            return None
        audit = self.audit
        return audit._replace(tasks=tasks[audit.tasks], labels=np.array(label_codes, np.int32)[audit.labels])


class ExpertAnswer(Answer):
    """An answer that the expert gave in a run. It carries the audit, so that any list of a run's answers does."""

    continuation: Continuation | None = None

    def __repr__(self) -> str:
        return repr(Answer(*self))
