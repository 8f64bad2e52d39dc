"""The certificate of a finished campaign, and its recheck. docs/campaigns.md says what it can and cannot prove."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from labelsure import audit
from labelsure.codes import EXPERT, SKIPPED, UNASKED, Purpose
from labelsure.engine import Outcome
from labelsure.errors import LabelsureError
from labelsure.live.book import Book
from labelsure.target import Target


class VerificationError(LabelsureError):
    """A certificate does not hold for these labels."""


class Expert(BaseModel):
    name: str
    kind: str
    identity: str
    team: list[str]
    held_labels: int  # declared to be the expert's, rather than asked for by this campaign


class Audit(BaseModel):
    secret: str = Field(pattern=r"^([0-9a-f]{2})+$")
    max_strikes: int = Field(ge=0, lt=2**53)  # 0 if nothing was released
    rate: float = Field(ge=0, le=1)
    releases: list[tuple[str, str]]  # each task with its frozen label, in order
    audited: list[int]  # positions in `releases`
    struck: list[int]
    expert_labels: dict[str, str | None]


class Certificate(BaseModel):
    format: Literal["labelsure certificate 1"] = "labelsure certificate 1"
    assured: bool
    promise: str
    max_error: float = Field(ge=0, lt=1)
    confidence: float = Field(gt=0, lt=1)
    question: str
    labels: list[str]
    expert: Expert
    labels_sha256: str
    secret_sha256: str
    audit: Audit | None  # None unless assured: the secret would give away the coins still to come
    sha256: str = ""  # of all the rest

    def digest(self) -> str:
        return _sha256(self.model_dump(exclude={"sha256"}))


def certify(book: Book, outcome: Outcome, task_to_label: Mapping[str, str | None]) -> Certificate:
    terms, rows = book.terms, book.state.requests.rows
    held = int(((rows.worker == EXPERT) & (rows.purpose == Purpose.HELD)).sum())
    certificate = Certificate(
        assured=outcome.assured,
        promise=terms.target.promise(len(terms.tasks)) if outcome.assured else f"Not assured. {outcome.reason}",
        max_error=terms.max_error,
        confidence=terms.confidence,
        question=terms.question,
        labels=terms.labels,
        expert=Expert(**vars(book.expert), held_labels=held),
        labels_sha256=_sha256(task_to_label),
        secret_sha256=book.commitment,
        audit=_audit(book, outcome) if outcome.assured else None,
    )
    certificate.sha256 = certificate.digest()
    return certificate


def verify(certificate: Certificate, task_to_label: Mapping[str, str | None]) -> None:
    """Work the audit through again, from the secret to each delivered label.

    Raises:
        VerificationError: With the first thing found wrong.
    """
    proof, target = certificate.audit, Target(certificate.max_error, certificate.confidence)
    if not certificate.assured or proof is None:
        raise VerificationError("The campaign had not finished, or was not audited, so these labels are not assured.")
    secret = bytes.fromhex(proof.secret)
    _require(hashlib.sha256(secret).hexdigest() == certificate.secret_sha256, "the secret is not the one committed to")
    expected = _deliver(proof, secret, target.allowed(len(task_to_label)), target.risk)
    if expected != task_to_label:
        task = next(task for task in (*task_to_label, *expected) if expected.get(task, 0) != task_to_label.get(task, 0))
        _require(task in task_to_label, f"the task {task!r} is missing from the labels")
        _require(task in expected, f"the task {task!r} was neither released nor labelled by the expert")
        _require(False, f"the label of {task!r} is {task_to_label[task]!r}, but was certified as {expected[task]!r}")
    _require(_sha256(task_to_label) == certificate.labels_sha256, "the labels are not those that were certified")
    _require(certificate.promise == target.promise(len(expected)), "its promise is not that of its target")
    _require(certificate.sha256 == certificate.digest(), "it was edited after it was made")


def _deliver(proof: Audit, secret: bytes, allowed: int, risk: float) -> dict[str, str | None]:
    """The labels that follow from the releases, the coins and the expert's labels."""
    releases, verdicts = proof.releases, proof.expert_labels
    _require(len(dict(releases)) == len(releases), "a task is released twice")
    if releases:
        _require(proof.max_strikes >= 1, "it allows no strike")
        needed = audit.Plan.of(proof.max_strikes, allowed, risk).rate
        _require(proof.rate >= needed * (1 - 1e-9), f"its audit rate is below the {needed:.6g} that the promise needs")
    audited = np.flatnonzero(audit.coins(secret, 0, len(releases), proof.rate))
    _require(audited.tolist() == proof.audited, "its audits are not those that the coins chose")

    # All that a strike depends on is whether the expert agreed: 0 if so, and 1 if not.
    pairs = (releases[position] for position in proof.audited)
    differs = np.array([verdicts[task] != label if task in verdicts else UNASKED for task, label in pairs], np.int32)
    plan = audit.Plan(max(1, proof.max_strikes), proof.rate)
    standing = audit.standing(plan, len(releases), audited, np.zeros_like(differs), differs)
    _require(standing.final == (standing.void_from or len(releases)), "an audit has no answer from the expert")
    struck = audited[(differs == 1) & (audited < standing.final)]
    _require(struck.tolist() == proof.struck, "its strikes are not those that the expert's labels give")
    return {**dict(releases[: standing.final]), **verdicts}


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


def _sha256(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise VerificationError(f"The certificate does not hold: {fault}.")
