"""Checking tasks that look safe, for the sake of a small class.

No model can see a miss that all workers share: only the expert can. With one check for every n releases, about n
members of a class are lost before the first miss is found. The audit alone may be too thin for a small class, so some
releases go to the expert instead, and the rest wait until the checks so far can vouch for them.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.settings import RouterSettings
from labelsure.policies.view import View

_UNSEEN_MISSES = 0.5  # added to those that were found: Jeffreys's prior for a rate
_MAY_LOSE_ONE_IN = 20  # classes


class SafeTasks(NamedTuple):
    """Counts of the tasks that looked safe."""

    released: float  # and not seen by the expert
    checked: float
    misses: Floats  # per class: its members among the checked, which had another label


class SpotChecks:
    def __init__(
        self, view: View, settings: RouterSettings, audit: AuditRates, safe: SafeTasks, found: Floats, seen: Floats
    ) -> None:
        """Per class, `found` and `seen` are a cautious and a hopeful count of the rows that are rightly given it."""
        floor = view.target.class_floor
        allowances = (1 - floor) * np.maximum(found / floor, settings.smallest_class)
        small = (seen >= settings.fewest_found) & (allowances < settings.small_below * view.allowed)
        rates = audit.rows_per_exposure / (settings.recall_margin * allowances)
        self._rates = small * np.minimum(rates, settings.max_check_rate)  # at which one miss stands for the whole aim
        self._rates[np.argsort(-self._rates)[: view.labels // _MAY_LOSE_ONE_IN]] = 0
        self._safe, self._audit_rate = safe, audit.rate
        self._head_start = settings.unchecked_share * (1 - floor) * view.tasks

    def vouch_for(self, safe: Flags, last_round: bool) -> Flags:
        """Which of these releases, taken in order, need no more checks first. The last round cannot wait for any."""
        rate = (self._rates * (self._safe.misses + _UNSEEN_MISSES * (not last_round))).max()
        released = self._safe.released + safe.cumsum()
        return np.asarray((released * rate <= self._safe.checked) | (released <= self._head_start))

    def draw(self, safe: Flags, rng: np.random.Generator) -> Ints:
        """The positions of the releases that the expert should label instead, in addition to the audit."""
        positions = np.flatnonzero(safe)
        needed = self._rates.max() * (self._safe.released + len(positions))
        count = needed - self._safe.checked - self._audit_rate * len(positions)
        return rng.choice(positions, int(np.clip(count, 0, len(positions))), replace=False)
