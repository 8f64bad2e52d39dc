"""How well each class is delivered, estimated from the audit. The promise covers the whole set, and not each class."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.assurance.audit import audit_chances
from labelsure.codes import UNASKED, Settled
from labelsure.engine.state import State

_CLASSES_NAMED = 5


class ClassQuality(NamedTuple):
    """The first three count tasks by the label that they were released with."""

    released: int
    audits: int
    strikes: int
    delivered: int  # the rows that have this label now
    recall: float | None  # of the settled tasks that the expert would put in this class, the share that is
    precision: float | None  # of the tasks with this label, the share that the expert would agree with
    poor: bool  # either is below `Target.class_floor`, by more than chance explains


def class_qualities(state: State) -> list[ClassQuality]:
    """The audits are a random sample of the releases, so each strike stands for a share of the unchecked ones."""
    settled, labels = state.delivered()
    weights = state.job.weights

    def count(column: Ints, each: Ints | Floats | None = None) -> Any:
        """By class, without the negative codes."""
        return np.bincount(column.clip(-1) + 1, each, state.job.labels + 1)[1:]

    unchecked = np.where(settled == Settled.RELEASED, labels, UNASKED)
    released, delivered = count(unchecked, weights), count(labels, weights)
    audited = np.flatnonzero(settled == Settled.AUDITED)
    frozen, verdicts = state.frozen[audited], labels[audited]
    struck = frozen != verdicts
    audits, strikes, misses = count(frozen), count(frozen[struck]), count(verdicts[struck])

    # The unchecked rows that each audit stands for. A task of many rows was all but sure to be audited.
    rows = np.ones(len(audited), int) if weights is None else weights[audited]
    stands_for = rows * (1 / audit_chances(state.plan.rate, rows) - 1) if state.plan else np.zeros(len(rows))
    stands_for *= released.sum() / (stands_for.sum() or 1)
    weight = released.sum() / audits.sum() if audits.any() else np.nan if released.any() else 0.0
    right = delivered - np.minimum(released, count(frozen, struck * stands_for))
    if np.isnan(weight):  # nothing is known about the releases
        right = np.full(len(right), np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        recall, precision = right / (right + count(verdicts, struck * stands_for)), right / delivered
        floor = state.job.target.class_floor
        poor = _too_many(misses, right * (1 - floor) / floor / weight)
        poor |= _too_many(strikes, delivered * (1 - floor) / weight) & (precision < floor)
    shares = ([None if np.isnan(share) else share for share in column.tolist()] for column in (recall, precision))
    counts = (column.astype(int).tolist() for column in (count(unchecked) + audits, audits, strikes, delivered))
    return list(map(ClassQuality._make, zip(*counts, *shares, poor.tolist(), strict=True)))


def poor_classes(names: Sequence[object], qualities: Sequence[ClassQuality]) -> str | None:
    """A sentence for the user, if any class is poor."""
    poor = [
        f"{name!r} (recall about {quality.recall or 0:.0%}"
        + ("" if quality.precision is None else f", precision about {quality.precision:.0%}")
        + ")"
        for name, quality in zip(names, qualities, strict=True)
        if quality.poor
    ]
    if not poor:
        return None
    more = f" and {len(poor) - _CLASSES_NAMED:,} more" * (len(poor) > _CLASSES_NAMED)
    return (
        f"The audit suggests poor labels for {', '.join(poor[:_CLASSES_NAMED])}{more}. "
        "The promise covers the whole set, not each class. A lower max_error would help."
    )


def _too_many(strikes: Ints, expected: Floats) -> Flags:
    """`expected` are the strikes of a class that is just at the floor. With more classes, more is put down to luck."""
    suspect = strikes > expected
    if suspect.any():
        from scipy.special import gammainc  # slow to import, and seldom needed

        suspect &= gammainc(strikes, expected) < 0.5 / len(strikes)  # the Poisson chance of so many or more
    return suspect
