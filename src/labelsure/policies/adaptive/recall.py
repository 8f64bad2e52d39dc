"""Keeping each class's recall above the target's floor. An error rate alone would let a small class vanish.

Tasks are put in strata by their best label, and by how far their answers agree. A task of the stratum s with the risk r
is taken to be a missed member of the class c with chance r * M[s, c]. The miss rates M come from the tasks that the
expert has labelled. If a class would lose too many members, each one gets a price, which the look-ahead pays as a
surcharge. Releases stop before the class's allowance is spent. Sizes and losses are counted in rows.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.models.answer_index import AGREEMENTS, DISPUTED
from labelsure.models.difficulty import Predictions
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.planner import Planner
from labelsure.policies.adaptive.spot_checks import SafeTasks, SpotChecks


class RecallGuard:
    """It watches a class only if the expert has found a missed member, or if disputed tasks could hold many."""

    def __init__(self, planner: Planner, shuffled: Ints, audit: AuditRates) -> None:
        view, model, settings = planner.view, planner.model, planner.settings
        self._view, self._model, self._settings, self._audit = view, model, settings, audit
        self._predictor = planner.predictor
        self._safe_risk = settings.text_safe_risk if planner.text else settings.dispute_risk
        answered = self._predictor.judged(shuffled)
        # Spread over all the answered tasks, since the first ones are also the first to be released.
        self._answered, sample = len(answered), answered[:: len(answered) // settings.recall_tasks + 1]
        known = view.expert_labels[sample] >= 0
        checked, unchecked = sample[known], sample[~known]
        (strata, risks), rows = self._stratified(self._predictor.predict(unchecked)), self._rows(unchecked)
        safe, risks = risks < self._safe_risk, risks * rows

        errors, totals, prior = self._found_errors(), self._by_stratum(strata, risks), settings.recall_weight
        scales = totals / (errors.predicted + prior)  # how many unchecked errors each found one stands for
        right = self._by_stratum(strata, rows) - scales * (self._by_stratum(errors.strata, errors.weights) + prior)
        confirmed = np.bincount(view.expert_labels[checked], self._rows(checked), view.labels)
        found = confirmed + right.clip(0).reshape(-1, view.labels).sum(0) + 1
        missed = np.bincount(errors.classes, errors.weights * scales[errors.strata], view.labels)
        sizes, loss = found + missed, settings.recall_margin * (1 - view.target.class_floor)
        missed = missed + prior * _spread_over_others(scales.reshape(-1, view.labels)[DISPUTED])
        large = sizes * view.tasks >= settings.size_margin * settings.smallest_class * len(sample)
        if model.index.folded:  # among so many classes, some have a miss or two by chance
            large &= np.bincount(errors.classes, errors.weights, view.labels) >= settings.misses_among_many
        watched = np.flatnonzero((missed > settings.watch_above * loss * sizes) & large)
        watched = watched[np.argsort(-missed[watched] / sizes[watched])[: settings.max_watched]]

        pending = view.undecided[unchecked]
        self._pending = strata[pending], risks[pending], rows[pending]
        self._scale = self._answered / max(1, len(sample))
        prior_loss = settings.recall_prior_loss * loss * sizes[watched]
        self._miss_rates = errors.miss_rates(watched, sizes / sizes.sum(), totals, prior_loss, prior)
        self._allowed = loss * (found[watched] + totals @ self._miss_rates) / max(1, len(sample))  # for each task
        self._lost = self._scale * self._by_stratum(strata[~pending], risks[~pending]) @ self._miss_rates

        counts = SafeTasks(self._scale * np.count_nonzero(safe & ~pending), errors.safe_checks, errors.safe_misses)
        trust = np.where(safe, 1, errors.precisions[strata])
        seen = confirmed + np.bincount(strata % view.labels, rows * trust, view.labels)  # some labels are never right
        self.class_sizes = seen * view.tasks / max(1, len(sample))
        whole = view.tasks / max(1, len(sample)) * (not model.index.folded)  # or else there are too many
        self._spot_checks = SpotChecks(view, settings, audit, counts, whole * found, whole * seen)

    def surcharges(self, error_price: float) -> Floats:
        """As [agreement, label]. A class's price is the one at which the expert would take just enough tasks."""
        (strata, risks, rows), surcharges = self._pending, np.zeros(len(self._miss_rates))
        savings = (1 - self._audit.plan.rate * rows) * self._view.expert_price  # of a right release
        row_price = error_price / self._audit.rows_per_exposure
        for column, room in enumerate(self._allowed * self._answered - self._lost):
            losses, gains = self._losses(strata, risks, column), savings - risks * (row_price + surcharges[strata])
            wanted = (losses > 0) & (gains > 0)
            prices = gains[wanted] / losses[wanted]
            order = np.argsort(-prices)
            if len(beyond := order[self._scale * losses[wanted][order].cumsum() > room]):
                surcharges += self._settings.surcharge_discount * prices[beyond[0]] * self._miss_rates[:, column]
        return self._audit.rows_per_exposure * surcharges.reshape(-1, self._view.labels)

    def admits(self, tasks: Ints, releases: Predictions, last_round: bool) -> Flags:
        """Which of these releases, taken in order, stay within every class's allowance."""
        admitted, (strata, risks) = np.ones(len(tasks), bool), self._stratified(releases)
        safe, risks = risks < self._safe_risk, risks * self._rows(tasks)
        counted = self._answered + self._settings.recall_borrowing * (self._view.tasks - self._answered)
        for column, room in enumerate(self._allowed * counted - self._lost):
            losses = self._losses(strata, risks, column) * admitted
            admitted &= (losses == 0) | (losses.cumsum() <= room)
        return admitted & self._spot_checks.vouch_for(safe & admitted, last_round)

    def spot_checks(self, releases: Predictions, rng: np.random.Generator) -> Ints:
        """The positions of the releases that the expert should label instead."""
        return self._spot_checks.draw(self._stratified(releases)[1] < self._safe_risk, rng)

    def _found_errors(self) -> "_FoundErrors":
        index, usual_risk = self._model.index, self._settings.dispute_risk
        answered = self._predictor.judged(index.checked)
        checked = answered[-self._settings.recall_checked :]
        predictions = self._predictor.predict(checked, before_expert=True)
        (strata, risks), classes = self._stratified(predictions), self._view.expert_labels[checked]
        wrong = predictions.labels != classes
        weights = usual_risk / risks.clip(usual_risk)  # very risky tasks are seldom released, so they say less
        weights[risks == 1] = 0  # the workers answered after the expert, so there was no label to test
        predicted = self._by_stratum(strata, weights * risks)
        safe = (risks < self._safe_risk) * len(answered) / max(1, len(checked))
        safe_misses = np.bincount(classes, safe * wrong, self._view.labels).astype(float)
        tested, failed = self._by_stratum(strata, weights > 0), self._by_stratum(strata, wrong * (weights > 0))
        precisions = 1 - failed / (tested + self._settings.recall_weight)
        return _FoundErrors(
            strata[wrong], classes[wrong], weights[wrong], predicted, precisions, safe.sum(), safe_misses
        )

    def _rows(self, tasks: Ints) -> Floats:
        """Capped, so that one much repeated task in the sample does not make its class look large."""
        return self._audit.exposures(tasks) * self._audit.rows_per_exposure

    def _losses(self, strata: Ints, risks: Floats, column: int) -> Floats:
        """What the class in this column is expected to lose by each release."""
        losses = risks * self._miss_rates[strata, column]
        return np.where(losses > self._settings.negligible_loss * self._allowed[column], losses, 0)

    def _stratified(self, predictions: Predictions) -> tuple[Ints, Floats]:
        """Strata and risks. A disputed task is never safe: the only worker who sees a class can look like a bad one."""
        labels, risks, agreement = predictions
        risks = np.maximum(risks, self._settings.dispute_risk * (agreement == DISPUTED))
        return agreement * self._view.labels + labels, risks

    def _by_stratum(self, strata: Ints, weights: Floats) -> Floats:
        return np.bincount(strata, weights, len(AGREEMENTS) * self._view.labels).astype(float)


class _FoundErrors(NamedTuple):
    """Where the expert disagreed with the model. They are kept as a list, since there may be thousands of classes."""

    strata: Ints
    classes: Ints  # the expert's labels
    weights: Floats
    predicted: Floats  # per stratum: the sum of the weighted risks of all tasks that the expert checked
    precisions: Floats  # per stratum: the share of those tasks on which the expert agreed, with a hopeful prior
    safe_checks: float  # how many of those tasks looked safe
    safe_misses: Floats  # per class: its members among them that had another label

    def miss_rates(self, classes: Ints, shares: Floats, risks: Floats, prior_loss: Floats, weight: float) -> Floats:
        """M for these classes. `risks` is the sum for each stratum, and `weight` is the prior's.

        In the prior, an error in a disputed task is equally likely to be any other class. In other tasks it follows the
        classes' `shares`, and no class loses more than its `prior_loss`.
        """
        other = np.arange(len(shares))[:, None] != classes
        prior = np.tile(other * np.outer(1 / (1 - shares), shares[classes]), (len(AGREEMENTS), 1, 1))
        prior[DISPUTED] = 0
        excess = np.ones((len(AGREEMENTS), 1, 1)) * np.maximum(1, risks @ np.concatenate(prior) / prior_loss)
        prior[DISPUTED], excess[DISPUTED] = other / (len(shares) - 1), 1
        counts = weight * np.concatenate(prior)
        errors, columns = np.nonzero(self.classes[:, None] == classes)
        np.add.at(counts, (self.strata[errors], columns), self.weights[errors])
        return np.asarray(counts / np.concatenate(self.predicted.reshape(len(prior), -1, 1) + weight * excess))


def _spread_over_others(amounts: Floats) -> Floats:
    """Each label's amount, spread evenly over the other classes."""
    return np.asarray((amounts.sum() - amounts) / (len(amounts) - 1))
