"""How well each class is delivered, estimated from the audit. The promise covers the whole set, and not each class."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import Settled
from labelsure.engine.state import State

_CLASSES_NAMED = 5


class ClassQuality(NamedTuple):
    """The first three count tasks by the label that they were released with."""

    released: int
    audits: int
    strikes: int
    delivered: int  # the tasks that have this label now
    recall: float | None  # of the settled tasks that the expert would put in this class, the share that is
    precision: float | None  # of the tasks with this label, the share that the expert would agree with
    poor: bool  # either is below `Target.class_floor`, by more than chance explains


def class_qualities(state: State) -> list[ClassQuality]:
    """The audits are a random sample of the releases, so each strike stands for a share of the unchecked ones."""
    settled, labels = state.delivered()

    def count(column: Ints, tasks: Flags) -> Ints:
        return np.bincount(column[tasks & (column >= 0)], minlength=state.job.labels)

    audited, unchecked = settled == Settled.AUDITED, settled == Settled.RELEASED
    struck = audited & (labels != state.frozen)
    audits, released = count(state.frozen, audited), count(state.frozen, unchecked)
    strikes, misses = count(state.frozen, struck), count(labels, struck)
    delivered = count(labels, settled != Settled.NOT_YET)

    weight = released.sum() / audits.sum() if audits.any() else np.nan if released.any() else 0.0
    right = delivered - np.minimum(released, weight * strikes)
    with np.errstate(divide="ignore", invalid="ignore"):
        recall, precision = right / (right + weight * misses), right / delivered
        floor = state.job.target.class_floor
        poor = _too_many(misses, right * (1 - floor) / floor / weight)
        poor |= _too_many(strikes, delivered * (1 - floor) / weight) & (precision < floor)
    shares = ([None if np.isnan(share) else share for share in column.tolist()] for column in (recall, precision))
    counts = (column.tolist() for column in (released + audits, audits, strikes, delivered))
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
