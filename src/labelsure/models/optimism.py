"""How many more errors the expert finds than a model predicted."""

from labelsure.arrays import Flags, Floats
from labelsure.models.settings import ModelSettings


class Optimism:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings, self._predicted, self._found = settings, 0.0, 0.0

    def add(self, risks: Floats, wrong: Flags) -> None:
        """Take one round's trials, on labels that the model had not been fitted to."""
        safe, decay = risks < self._settings.optimism_risk, self._settings.optimism_decay
        self._predicted = decay * self._predicted + float(risks[safe].sum())
        self._found = decay * self._found + float(wrong[safe].sum())

    @property
    def ratio(self) -> float:
        """The errors found among labels that looked safe, over the errors predicted."""
        weight = self._settings.optimism_weight
        return (self._found + weight) / (self._predicted + weight)
