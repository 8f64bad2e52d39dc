"""Going on from a stopped run under the same audit. A new audit would be a second chance to break the promise."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from labelsure.engine import AuditSoFar, Job
from labelsure.job.labels import Labels
from labelsure.job.naming import Tasks
from labelsure.job.target import Target
from labelsure.job.worker import Answer


@dataclass(frozen=True, eq=False)
class Continuation:
    """An audit, and the job that it was for."""

    audit: AuditSoFar
    tasks: Sequence[Hashable]
    labels: Sequence[Hashable]
    target: Target
    expert: str

    def audit_for(self, job: Job, tasks: Tasks, labels: Labels, expert: str) -> AuditSoFar | None:
        """The audit in another run's codes, if that run makes the same promise."""
        if not job.audited or (job.target, job.tasks, expert) != (self.target, len(self.tasks), self.expert):
            return None
        task_codes, label_codes = tasks.codes(self.tasks), list(map(labels.code, self.labels))
        if task_codes.min() < 0 or None in label_codes:
            return None
        audit = self.audit
        return audit._replace(tasks=task_codes[audit.tasks], labels=np.array(label_codes, np.int32)[audit.labels])


class ExpertAnswer(Answer):
    """An answer that the expert gave in a run. It carries the audit, so that any list of a run's answers does."""

    continuation: Continuation | None = None

    def __repr__(self) -> str:
        return repr(Answer(*self))
