"""What a campaign has delivered, as tables and a certificate."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from labelsure.assurance.certificate import Audit, Certificate, Expert, fingerprint
from labelsure.codes import EXPERT, SKIPPED
from labelsure.engine import Outcome
from labelsure.errors import InputError
from labelsure.live.campaign import LiveCampaign
from labelsure.live.control import carrying
from labelsure.live.state.state import CampaignState
from labelsure.results.result import Result


class Export(NamedTuple):
    result: Result
    certificate: Certificate
    state: CampaignState

    @classmethod
    def of(cls, campaign: LiveCampaign) -> "Export":
        with campaign.writing() as change:
            change.engine.lock()  # what is certified cannot be corrected afterwards
            result = campaign.result()
            return cls(result, _certify(change.state, result.outcome, result.labels), change.state)

    def labels(self) -> pl.DataFrame:
        labels, settled = self.result.labels, self.result.settled
        columns = {"task": list(labels), "label": list(labels.values()), "settled": list(settled.values())}
        frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
        return frame if self.result.assured else frame.with_columns(assured=pl.lit("no"))

    def answers(self) -> pl.DataFrame:
        columns = {"task": pl.String, "worker": pl.String, "label": pl.String, "confidence": pl.Float64}
        answers = self.result.outcome.answers
        own = np.flatnonzero((answers.worker == EXPERT) & (answers.label >= 0))
        marks = carrying.fingerprints(self.state, answers.task[own].tolist(), answers.label[own].tolist())
        column = pl.repeat(None, len(answers.task), dtype=pl.String, eager=True).scatter(own, marks)
        return pl.DataFrame(self.result.answers, columns, orient="row").with_columns(column.alias(carrying.COLUMN))


def write_certificate(certificate: Certificate, path: Path) -> None:
    try:
        path.write_text(certificate.model_dump_json() + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def _certify(state: CampaignState, outcome: Outcome, task_to_label: Mapping[str, str | None]) -> Certificate:
    job_spec = state.job_spec
    certificate = Certificate(
        assured=outcome.assured,
        promise=job_spec.target.promise(len(job_spec.tasks)) if outcome.assured else f"Not assured. {outcome.reason}",
        tasks=len(job_spec.tasks),
        max_error=job_spec.max_error,
        confidence=job_spec.confidence,
        question=job_spec.question,
        labels=job_spec.labels,
        expert=Expert(**vars(state.expert), held_labels=state.held_by_expert),
        labels_sha256=fingerprint(task_to_label),
        secret_sha256=state.commitment,
        audit=_audit(state, outcome) if outcome.assured else None,
    )
    certificate.sha256 = certificate.digest()
    return certificate


def _audit(state: CampaignState, outcome: Outcome) -> Audit:
    tasks, labels = state.job_spec.tasks, state.job_spec.labels
    releases = zip(state.releases.tolist(), state.frozen[state.releases].tolist(), strict=True)
    verdicts = enumerate(state.expert_labels.tolist())
    return Audit(
        secret=state.secret.hex(),
        max_strikes=state.plan.strikes if state.plan else 0,
        rate=state.plan.rate if state.plan else 0,
        releases=[(tasks[task], labels[label]) for task, label in releases],
        audited=state.audits.tolist(),
        struck=np.flatnonzero(outcome.struck[state.releases]).tolist(),
        expert_labels={
            tasks[task]: None if label == SKIPPED else labels[label] for task, label in verdicts if label >= SKIPPED
        },
    )
