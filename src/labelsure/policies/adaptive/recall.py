"""Keeping each class's recall above the target's floor. An error rate alone would let a small class vanish.

Tasks are grouped by their best label, and by how far their answers agree. A task of the group g with the risk
r is taken to hide a member of the class c with chance r * M[g, c], where M comes from the tasks that the expert
has labelled. A class that would lose too many members gets a price for each, which the look-ahead pays as a surcharge,
and releases stop before its allowance is spent.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.models import DifficultyModel
from labelsure.models.cards import AGREEMENTS, DISPUTED
from labelsure.models.difficulty import Guesses
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.view import View

_SAMPLE = 20_000  # of the answered tasks
_CHECKED = 4000  # of the expert's latest labels
_MOST_WATCHED = 64
_SMALLEST_CLASS = 35  # the aim is for classes of 50, whose size is only estimated
_MARGIN = 0.55  # the share of a class's allowance to aim for
_PRIOR_ERRORS = 0.5  # the weight of the belief that risks are right, and that errors fall on classes by their size
_PRIOR_LOSS = 0.7  # of a class's allowance: what workers are believed to miss at most, until errors are seen
_TYPICAL_RISK = 0.15  # the least for a disputed task; riskier ones are seldom released, and count for less in M
_BORROWED = 0.35  # the share of later tasks' allowance that releases may use, since their audits are what teaches
_DISCOUNT = 0.7  # on a class's price: in full, a release would save nothing, and no first answer would pay
_NEGLIGIBLE = 0.1  # of a class's allowance for one task: a smaller chance never holds a release back


class RecallGuard:
    """It watches a class only if the expert has found a missed member, or disputed tasks could hide many."""

    def __init__(self, view: View, model: DifficultyModel, shuffled: Ints, audit: AuditRates) -> None:
        self._view, self._audit = view, audit
        answered = shuffled[model.index.votes[shuffled] > 0]
        sample = answered[:_SAMPLE]
        verdicts = view.expert_labels[sample]
        unchecked = sample[verdicts < 0]
        guesses = model.guesses(unchecked)
        (groups, risks), errors = self._grouped(guesses), self._errors(model)

        rows = self._rows(unchecked)
        risks = risks * rows
        totals = self._by_group(groups, risks)
        weights = totals / (errors.foreseen + _PRIOR_ERRORS)  # how many unchecked errors each one seen stands for
        right = self._by_group(groups, rows) - weights * (self._by_group(errors.groups, errors.weights) + _PRIOR_ERRORS)
        found = (
            np.bincount(verdicts[verdicts >= 0], self._rows(sample[verdicts >= 0]), view.labels)
            + right.clip(0).reshape(-1, view.labels).sum(0)
            + 1
        )
        hidden = np.bincount(errors.verdicts, errors.weights * weights[errors.groups], view.labels)
        sizes, loss = found + hidden, _MARGIN * (1 - view.target.class_floor)
        hidden = hidden + _PRIOR_ERRORS * _others(weights.reshape(-1, view.labels)[DISPUTED])
        watched = np.flatnonzero((hidden > 0.3 * loss * sizes) & (sizes * view.tasks >= _SMALLEST_CLASS * len(sample)))
        watched = watched[np.argsort(-hidden[watched] / sizes[watched])[:_MOST_WATCHED]]

        pending = view.undecided[unchecked]
        self._pending = groups[pending], risks[pending]
        self._savings = (1 - audit.plan.rate * rows[pending]) * view.expert_price
        self._answered, self._scale = len(answered), len(answered) / max(1, len(sample))
        self._hides = errors.hides(watched, sizes / sizes.sum(), totals, _PRIOR_LOSS * loss * sizes[watched])
        self._allowed = loss * (found[watched] + totals @ self._hides) / max(1, len(sample))  # for each task
        self._missed = self._scale * self._by_group(groups[~pending], risks[~pending]) @ self._hides

    def surcharges(self, error_price: float) -> Floats:
        """As [agreement, label].

        A class's price is the one at which the expert would take just enough of the waiting tasks.
        """
        (groups, risks), surcharges = self._pending, np.zeros(len(self._hides))
        error_price /= self._audit.rows_per_exposure
        for column, room in enumerate(self._allowed * self._answered - self._missed):
            chances, gains = (
                self._chances(groups, risks, column),
                self._savings - risks * (error_price + surcharges[groups]),
            )
            wanted = (chances > 0) & (gains > 0)
            prices = gains[wanted] / chances[wanted]
            order = np.argsort(-prices)
            if len(beyond := order[self._scale * chances[wanted][order].cumsum() > room]):
                surcharges += _DISCOUNT * prices[beyond[0]] * self._hides[:, column]
        return self._audit.rows_per_exposure * surcharges.reshape(-1, self._view.labels)

    def admits(self, tasks: Ints, releases: Guesses) -> Flags:
        """Which of these releases, taken in order, stay within every class's allowance."""
        admitted, (groups, risks) = np.ones(len(releases.risks), bool), self._grouped(releases)
        risks = risks * self._rows(tasks)
        counted = self._answered + _BORROWED * (self._view.tasks - self._answered)
        for column, room in enumerate(self._allowed * counted - self._missed):
            chances = self._chances(groups, risks, column) * admitted
            admitted &= (chances == 0) | (chances.cumsum() <= room)
        return admitted

    def _rows(self, tasks: Ints) -> Floats:
        return self._audit.exposures(tasks) * self._audit.rows_per_exposure

    def _errors(self, model: DifficultyModel) -> "_Errors":
        checked = model.index.checked[model.index.votes[model.index.checked] > 0][-_CHECKED:]
        guesses = model.guesses(checked, before_expert=True)
        (groups, risks), verdicts = self._grouped(guesses), self._view.expert_labels[checked]
        wrong, weights = guesses.labels != verdicts, _TYPICAL_RISK / risks.clip(_TYPICAL_RISK)
        return _Errors(groups[wrong], verdicts[wrong], weights[wrong], self._by_group(groups, weights * risks))

    def _chances(self, groups: Ints, risks: Floats, column: int) -> Floats:
        chances = risks * self._hides[groups, column]
        return np.where(chances > _NEGLIGIBLE * self._allowed[column], chances, 0)

    def _grouped(self, guesses: Guesses) -> tuple[Ints, Floats]:
        """Groups and risks. The model may take a worker who alone sees a class for a poor one, so disputes get more."""
        risks = np.maximum(guesses.risks, _TYPICAL_RISK * (guesses.agreement == DISPUTED))
        return guesses.agreement * self._view.labels + guesses.labels, risks

    def _by_group(self, groups: Ints, weights: Floats | None = None) -> Floats:
        return np.bincount(groups, weights, len(AGREEMENTS) * self._view.labels).astype(float)


class _Errors(NamedTuple):
    """Where the expert disagreed with the model's guess. They are kept as a list, since classes may be thousands."""

    groups: Ints
    verdicts: Ints
    weights: Floats
    foreseen: Floats  # per group: the sum of the weighted risks of all that the expert checked

    def hides(self, classes: Ints, shares: Floats, risks: Floats, usual: Floats) -> Floats:
        """M for these classes.

        Until errors show otherwise, a dispute may hide any other class, and tasks with no dispute hide classes by
        their `shares`, and no more than the `usual` number of each.
        """
        other = np.arange(len(shares))[:, None] != classes
        prior = np.tile(other * np.outer(1 / (1 - shares), shares[classes]), (len(AGREEMENTS), 1, 1))
        prior[DISPUTED] = 0
        doubt = np.ones((len(AGREEMENTS), 1, 1)) * np.maximum(1, risks @ np.concatenate(prior) / usual)
        prior[DISPUTED], doubt[DISPUTED] = other / (len(shares) - 1), 1
        counts = _PRIOR_ERRORS * np.concatenate(prior)
        errors, columns = np.nonzero(self.verdicts[:, None] == classes)
        np.add.at(counts, (self.groups[errors], columns), self.weights[errors])
        return np.asarray(counts / np.concatenate(self.foreseen.reshape(len(prior), -1, 1) + _PRIOR_ERRORS * doubt))


def _others(amounts: Floats) -> Floats:
    """Each label's amount, spread evenly over the other classes."""
    return np.asarray((amounts.sum() - amounts) / (len(amounts) - 1))
