"""Making the certificate of an outcome."""

import hashlib

import numpy as np

from labelsure.assurance.audit import Look, Plan
from labelsure.assurance.certificate import FORMATS, Audit, Certificate, Expert, fingerprint
from labelsure.codes import EXPERT, SKIPPED, Purpose
from labelsure.engine import Outcome
from labelsure.errors import InputError
from labelsure.job.spec import JobSpec


def certify(outcome: Outcome, job_spec: JobSpec, expert: dict[str, object]) -> Certificate:
    """`expert` has the fields of `Expert` that say who they are."""
    ids, answers = job_spec.ids, outcome.answers
    rows, tasks, labels = list(map(str, ids.rows)), list(map(str, ids.tasks)), [*job_spec.labels, None]
    if len(set(rows)) < len(rows) or len(set(labels)) < len(labels):
        raise InputError("A certificate holds text, and two tasks or two labels print alike. Rename one.")
    held = np.count_nonzero((answers.worker == EXPERT) & (answers.purpose == Purpose.HELD))
    row_tasks = ids.per_row(np.arange(len(tasks))).tolist()
    duplicates = {row: tasks[task] for row, task in zip(rows, row_tasks, strict=True) if row != tasks[task]}
    delivered = map(labels.__getitem__, ids.per_row(outcome.labels.clip(SKIPPED)).tolist())
    proof = _audit(outcome, tasks, job_spec.labels) if outcome.assured else None
    version = 3 if proof and proof.earlier_looks else 2 if duplicates else 1  # the oldest that can hold it
    certificate = Certificate(
        format=FORMATS[version - 1],
        assured=outcome.assured,
        promise=job_spec.target.promise(len(rows)) if outcome.assured else f"Not assured. {outcome.reason}",
        tasks=len(rows),
        max_error=job_spec.max_error,
        confidence=job_spec.confidence,
        question=job_spec.question,
        labels=job_spec.labels,
        expert=Expert.model_validate(expert | {"held_labels": held}),
        labels_sha256=fingerprint(dict(zip(rows, delivered, strict=True))),
        secret_sha256=hashlib.sha256(outcome.audit.secret).hexdigest(),
        audit=proof,
        duplicates=duplicates or None,
    )
    certificate.sha256 = certificate.digest()
    return certificate


def _audit(outcome: Outcome, tasks: list[str], labels: list[str]) -> Audit:
    record, plan, answers = outcome.audit, outcome.plan or Plan((Look(0, 0),)), outcome.answers
    releases = zip(record.tasks.tolist(), record.labels.tolist(), strict=True)
    verdicts = zip(
        *(column[answers.worker == EXPERT].tolist() for column in (answers.task, answers.label)), strict=True
    )
    return Audit(
        secret=record.secret.hex(),
        max_strikes=plan.strikes,
        rate=plan.rate,
        earlier_looks=[(strikes, rate) for strikes, rate in plan.looks[: plan.current]],
        releases=[(tasks[task], labels[label]) for task, label in releases],
        audited=record.audits.tolist(),
        struck=np.flatnonzero(outcome.struck[record.tasks]).tolist(),
        expert_labels={tasks[task]: None if label == SKIPPED else labels[label] for task, label in sorted(verdicts)},
    )
