"""The error rate and each class's share, as the expert would have them, from the audit's random sample alone."""

import math
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.assurance import audit
from labelsure.assurance.intervals import net_exposure_range
from labelsure.codes import Settled
from labelsure.engine.state import State
from labelsure.job.estimate import Estimate

_RISK = 0.05


class Shares(NamedTuple):
    """Of all rows. One that the expert would skip is in no class, and is wrong if it was given a label."""

    wrong: Estimate
    classes: list[Estimate]


def estimate_shares(state: State) -> Shares | None:
    """None until the job is assured."""
    job, (settled, labels) = state.job, state.delivered()
    if (settled == Settled.NOT_YET).any() or not job.audited:
        return None
    rows = np.ones(job.tasks, int) if job.weights is None else job.weights
    unchecked = settled == Settled.RELEASED
    # A column for each class, and a last one for the wrong rows.
    delivered, least = (np.append(_by_class(labels, each, job.labels), 0) for each in (rows, rows * ~unchecked))
    unseen = _unseen(state, state.plan.rate, rows, unchecked) if state.plan and unchecked.any() else np.zeros((3, 1))
    counts = (delivered + unseen).clip(least, least + rows[unchecked].sum())
    *classes, wrong = map(Estimate._make, (counts / job.rows).T.tolist())
    return Shares(wrong, classes)


def _unseen(state: State, rate: float, rows: Ints, unchecked: Flags) -> Floats:
    """Among the unchecked rows: those missed less those false for each class, and the wrong ones. With their bounds."""
    # Void releases count too, since the choice of a look may have gone by their audits.
    seen = ~unchecked[state.releases]
    tasks, draws = state.releases[seen], audit.draws(state.secret, 0, len(seen))[seen]
    picked = draws < audit.audit_chances(rate, rows[tasks])
    row_exposure = -math.log1p(-rate)
    exposures = np.where(picked, -np.log1p(-draws), row_exposure * rows[tasks])
    frozen, verdicts = state.frozen[tasks], state.expert_labels[tasks]

    def by_sign(amounts: Floats | Flags) -> tuple[Floats, Floats]:
        wrong = amounts * (frozen != verdicts)
        missed, false = (_by_class(labels, wrong, state.job.labels) for labels in (verdicts, frozen))
        return np.append(missed, wrong.sum()), np.append(false, 0)

    plus, minus = by_sign(picked)
    net = np.stack([plus - minus, *net_exposure_range(plus, minus, _RISK)])
    return np.asarray((net - np.subtract(*by_sign(exposures))) / row_exposure)


def _by_class(labels: Ints, amounts: Ints | Floats, classes: int) -> Floats:
    """Without the skips."""
    return np.bincount(labels[labels >= 0], amounts[labels >= 0], classes).astype(float)
