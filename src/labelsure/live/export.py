"""What a campaign has delivered, as tables and a certificate."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from labelsure.codes import EXPERT, SKIPPED
from labelsure.engine import Outcome
from labelsure.errors import InputError
from labelsure.live import carrying
from labelsure.live.book import Book
from labelsure.live.campaign import LiveCampaign
from labelsure.live.certificate import Audit, Certificate, Expert, fingerprint
from labelsure.result import Result


class Export(NamedTuple):
    result: Result
    certificate: Certificate
    book: Book

    @classmethod
    def of(cls, campaign: LiveCampaign) -> "Export":
        with campaign.writing() as change:
            change.engine.lock()  # what is certified cannot be corrected afterwards
            result = campaign.result()
            return cls(result, _certify(change.book, result.outcome, result.labels), change.book)

    def labels(self) -> pl.DataFrame:
        labels, settled = self.result.labels, self.result.settled
        columns = {"task": list(labels), "label": list(labels.values()), "settled": list(settled.values())}
        frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
        return frame if self.result.assured else frame.with_columns(assured=pl.lit("no"))

    def answers(self) -> pl.DataFrame:
        columns = {"task": pl.String, "worker": pl.String, "label": pl.String, "confidence": pl.Float64}
        answers = self.result.outcome.answers
        own = np.flatnonzero((answers.worker == EXPERT) & (answers.label >= 0))
        marks = carrying.fingerprints(self.book, answers.task[own].tolist(), answers.label[own].tolist())
        column = pl.repeat(None, len(answers.task), dtype=pl.String, eager=True).scatter(own, marks)
        return pl.DataFrame(self.result.answers, columns, orient="row").with_columns(column.alias(carrying.COLUMN))


def write_certificate(certificate: Certificate, path: Path) -> None:
    try:
        path.write_text(certificate.model_dump_json() + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def _certify(book: Book, outcome: Outcome, task_to_label: Mapping[str, str | None]) -> Certificate:
    terms = book.terms
    certificate = Certificate(
        assured=outcome.assured,
        promise=terms.target.promise(len(terms.tasks)) if outcome.assured else f"Not assured. {outcome.reason}",
        tasks=len(terms.tasks),
        max_error=terms.max_error,
        confidence=terms.confidence,
        question=terms.question,
        labels=terms.labels,
        expert=Expert(**vars(book.expert), held_labels=book.held_by_expert),
        labels_sha256=fingerprint(task_to_label),
        secret_sha256=book.commitment,
        audit=_audit(book, outcome) if outcome.assured else None,
    )
    certificate.sha256 = certificate.digest()
    return certificate


def _audit(book: Book, outcome: Outcome) -> Audit:
    state, tasks, labels = book.state, book.terms.tasks, book.terms.labels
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
