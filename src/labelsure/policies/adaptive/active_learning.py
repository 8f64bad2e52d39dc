"""Active learning: the expert gets the least certain tasks a batch at a time, and each batch improves the text model.

They are tasks that the expert would get in the end, unless the model improves. So a batch costs nothing but a round.
Meanwhile only the safest tasks are released, since a frozen label gains nothing from later batches.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import EXPERT, Purpose
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.cost_curve import Projection
from labelsure.policies.adaptive.planner import Planner
from labelsure.policies.adaptive.schedule import Schedule, capped_batch, pilot_size
from labelsure.policies.base import Outlook

if TYPE_CHECKING:
    from labelsure.models.text.model import TextModel


class ActiveLearning:
    def __init__(self, planner: Planner, text: "TextModel", projection: Projection, audit: AuditRates) -> None:
        """`projection` is for the model as it is now."""
        self._view, self._settings = view, settings = planner.view, planner.settings
        self._text, self._left, undecided = text, projection.left, np.count_nonzero(view.undecided)
        self._labels = np.count_nonzero((view.answers.worker == EXPERT) & (view.answers.purpose != Purpose.AUDIT.value))
        self._allowed_risk = audit.strikes_left / audit.rate / undecided / planner.predictor.optimism
        self._audits = audit.rate * undecided

        # How many more labels the budget has room for. Audits get what they need, or else half of it.
        budget = view.budget_left / view.expert_price
        self._room = max(budget - self._audits, (budget - self._labels) / 2)
        # A model with few labels may be sure and wrong, and then it would ask for none.
        fewest = settings.fewest_labels * min(projection.errors, view.allowed) ** (2 / 3)
        self._missing = min(fewest - self._labels, self._room) if text.informative and view.plan is None else 0

    def is_due(self, schedule: Schedule) -> bool:
        """Content that has shown nothing yet gets its chance only if the workers leave most tasks to the expert."""
        view = self._view
        much_left = self._left + self._labels > self._settings.learning_above * view.tasks
        return self._text.informative or (bool(much_left) and schedule.opened == view.tasks)

    def risk_limit(self, schedule: Schedule) -> float:
        """Only tasks with a lower risk may be released now."""
        if self._room < 1 or schedule.trips_left <= self._settings.release_trips:
            return math.inf
        if self._missing >= 1:
            return 0
        learned = self._left <= self._settings.learned_below * self._labels
        return math.inf if learned else self._settings.early_risk * self._allowed_risk

    def batch(self, tasks: Ints, buying: Flags, left: Flags, schedule: Schedule, rng: np.random.Generator) -> Ints:
        """Positions among these tasks. The flags say which get a worker's answer, and which the expert would get."""
        if (
            schedule.slow_releases
            and schedule.opened == self._view.tasks
            and buying.sum() > self._settings.few_purchases * len(tasks)
        ):
            return np.empty(0, int)  # else each of the workers' rounds would become a round trip
        idle = np.flatnonzero(~buying)
        size = self._size(int(left[idle].sum()), schedule)
        return idle[self._choose(tasks[idle], left[idle], size, schedule, rng)] if size else idle[:0]

    def outlook(self, outlook: Outlook) -> Outlook:
        """Lower the low end, since the model may get much better."""
        hoped = min(self._left, self._settings.learning_hope * math.sqrt(self._labels * self._left))
        price = self._view.expert_price
        low = max(outlook.low - price * (self._left - hoped), price * (hoped + self._audits / 2))
        return outlook._replace(low=min(outlook.low, low))

    def _choose(self, tasks: Ints, left: Flags, size: int, schedule: Schedule, rng: np.random.Generator) -> Ints:
        chances = self._text.likeliest(tasks).chances
        order = _highest(chances[:, 1] / chances[:, 0] + left, size)
        if not self._text.informative:  # the tasks are in a random order, and a random sample shows most
            return np.union1d(order[: size // 2], np.flatnonzero(left)[: size - size // 2])
        # Near the boundary every model is right half the time, so those tasks alone would say little about the risks.
        drawn = int(self._settings.drawn_share * size) if self.risk_limit(schedule) < math.inf else 0
        keys = (1 - chances[:, 0]) / rng.exponential(size=len(tasks))
        keys[order[: size - drawn]] = np.inf
        return _highest(keys, size)

    def _size(self, left: int, schedule: Schedule) -> int:
        view, settings, slow = self._view, self._settings, schedule.trips_left < math.inf
        if not schedule.may_ask_expert or schedule.last_round or self._room < 1:
            return 0
        least = settings.least_batch * pilot_size(view, settings) * (settings.slow_batch if slow else 1)
        least = max(least, capped_batch(view, settings))
        early = min(settings.early_growth * self._labels, settings.early_batch * self._left)
        size = max(least, view.labels / 2, settings.batch_growth[slow] * self._labels, early, slow * self._missing)
        if self._missing < 1:
            if self._text.informative and view.available.any() and not slow:
                size *= settings.batch_with_workers  # the audit may yet show that their answers are enough
            share = settings.batch_share[slow] if self._text.informative else 1
            size = min(size, max(least / 2, share * self._left), left)
        return math.ceil(min(size, self._room))


def _highest(values: Floats, count: int) -> Ints:
    """The positions of the `count` highest values, the highest first."""
    top = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return top[np.argsort(-values[top], kind="stable")]
