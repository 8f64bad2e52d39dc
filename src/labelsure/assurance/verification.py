"""Rechecking a certificate, with no ledger."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from labelsure import tables
from labelsure.assurance.audit import Look, Plan
from labelsure.assurance.certificate import Audit, Certificate, fingerprint
from labelsure.assurance.risk import are_in_order, risk_of
from labelsure.codes import UNASKED
from labelsure.errors import InputError, LabelsureError
from labelsure.job.labels import Labels, spelling
from labelsure.job.target import Target
from labelsure.tables import find_column


class VerificationError(LabelsureError):
    """A certificate does not hold for these labels."""


def verify_files(certificate_file: Path, labels_file: Path) -> Certificate:
    try:
        certificate = Certificate.model_validate_json(certificate_file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {certificate_file}: {error.strerror}.") from None
    except (ValidationError, UnicodeError):
        raise VerificationError(
            f"{certificate_file} is not a whole certificate. Name the certificate first, and then the labels."
        ) from None
    frame, classes = tables.read_tasks(labels_file), Labels(certificate.labels)
    if (labels := find_column(frame, "label")) is None:
        raise InputError(f"{labels_file} has no 'label' column. Name the file that `labelsure export` wrote.")
    text_to_label = {
        text: text or None if (code := classes.code(text)) is None else certificate.labels[code]
        for text in labels.unique()
    }
    settled = find_column(frame, "settled")
    claims = () if settled is None else zip(frame["task"], settled, strict=True)
    verify(certificate, dict(zip(frame["task"], map(text_to_label.get, labels), strict=True)), claims)
    return certificate


def verify(
    certificate: Certificate, task_to_label: Mapping[str, str | None], claims: Iterable[tuple[str, str]] = ()
) -> None:
    """Work the audit through again, from the secret to each label. `claims` say how rows were settled.

    Raises:
        VerificationError: With the first thing found wrong.
    """
    proof, target = certificate.audit, Target(certificate.max_error, certificate.confidence)
    if not certificate.assured or proof is None:
        raise VerificationError("The campaign had not finished, or was not audited, so these labels are not assured.")
    secret = bytes.fromhex(proof.secret)
    _require(hashlib.sha256(secret).hexdigest() == certificate.secret_sha256, "the secret is not the one committed to")
    duplicates = certificate.duplicates or {}
    final = _final(proof, secret, Counter(duplicates.values()), target.allowed(certificate.tasks), target.risk)
    expected = {**dict(proof.releases[:final]), **proof.expert_labels}
    _require(expected.keys() >= set(duplicates.values()), "a row repeats a task that was not settled")
    _require(expected.keys().isdisjoint(duplicates), "a row is both a task and the repeat of one")
    expected |= {row: expected[task] for row, task in duplicates.items()}
    _require(len(expected) == certificate.tasks, "it does not settle as many tasks as it claims")
    if expected != task_to_label:
        task = next(task for task in (*task_to_label, *expected) if expected.get(task, 0) != task_to_label.get(task, 0))
        _require(task in task_to_label, f"the task {task!r} is missing from the labels")
        _require(task in expected, f"the task {task!r} was neither released nor labelled by the expert")
        _require(False, f"the label of {task!r} is {task_to_label[task]!r}, but was certified as {expected[task]!r}")
    _require(fingerprint(task_to_label) == certificate.labels_sha256, "the labels are not those that were certified")
    _require(certificate.promise == target.promise(certificate.tasks), "its promise is not that of its target")
    _require(certificate.sha256 == certificate.digest(), "it was edited after it was made")
    _check_settled(proof, final, duplicates, claims)


def _final(proof: Audit, secret: bytes, repeats: Counter[str], allowed: int, risk: float) -> int:
    """How many of the releases the audit vouches for, given the coins and the expert's labels."""
    releases, verdicts = proof.releases, proof.expert_labels
    _require(len(dict(releases)) == len(releases), "a task is released twice")
    if not releases:
        _require(not proof.audited and not proof.struck, "its audits are not those that the coins chose")
        return 0
    looks = tuple(map(Look._make, [*proof.earlier_looks, (proof.max_strikes, proof.rate)]))
    strikes, rates = zip(*looks, strict=True)
    _require(min(strikes) >= 1, "it allows no strike")
    _require(are_in_order(strikes) and list(rates) == sorted(rates), "its looks are too many, or out of order")
    taken = risk_of(looks, allowed, bool(repeats))
    _require(taken <= risk * (1 + 1e-6), f"its audit rate is below what the promise needs, with a risk of {taken:.3g}")

    plan = Plan(looks, len(looks) - 1)
    first_looks = plan.first_looks(secret, 0, np.array([1 + repeats[task] for task, _ in releases]))
    audited = np.flatnonzero(first_looks <= plan.current)
    _require(audited.tolist() == proof.audited, "its audits are not those that the coins chose")

    # All that a strike depends on is whether the expert agreed: 0 if so, and 1 if not.
    pairs = (releases[position] for position in proof.audited)
    differs = np.array([verdicts[task] != label if task in verdicts else UNASKED for task, label in pairs], np.int32)
    final = plan.standing(len(releases), audited, first_looks[audited], np.zeros_like(differs), differs).final
    _require(
        audited[differs == UNASKED].min(initial=len(releases) + 1) != final, "an audit has no answer from the expert"
    )
    struck = audited[(differs == 1) & (audited < final)]
    _require(struck.tolist() == proof.struck, "its strikes are not those that the expert's labels give")
    return final


def _check_settled(proof: Audit, final: int, duplicates: Mapping[str, str], claims: Iterable[tuple[str, str]]) -> None:
    audited = {proof.releases[position][0] for position in proof.audited if position < final}
    for row, claim in claims:
        task = duplicates.get(row, row)
        how = "released" if task not in proof.expert_labels else "audited" if task in audited else "expert"
        _require(spelling(claim) == how, f"the task {row!r} is marked {claim!r}, but was settled as {how!r}")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise VerificationError(f"The certificate does not hold: {fault}.")
