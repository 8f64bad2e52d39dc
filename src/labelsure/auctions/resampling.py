"""Self-resampling (Babaioff, Kleinberg and Slivkins): payments that make any monotone policy truthful on average.

One worker can be owed `tasks * ceiling / chance`, which no budget can allow for. So it is not offered in campaigns.
"""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.errors import InputError


class AllocationRule(Protocol):
    """A policy that says whether it is monotone: whether a higher bid never wins more work."""

    name: ClassVar[str]

    @property
    def monotone(self) -> bool: ...


@dataclass(frozen=True)
class Resampling:
    """Run the policy once with `prices` as the workers' prices, then settle with `pay`."""

    prices: Floats
    rates: Floats  # what each answer is really paid

    @classmethod
    def of(cls, bids: Floats, ceiling: float, chance: float, coins: Floats, draws: Floats) -> "Resampling":
        """`coins` and `draws` are uniform on (0, 1), one of each for a worker, and secret."""
        if not 0 < chance < 1:
            raise InputError(f"The chance of resampling must be above 0 and under 1, such as 0.1, not {chance}.")
        if not ((bids >= 0) & (bids <= ceiling)).all():
            raise InputError(f"Every bid must be from 0 to the ceiling ({ceiling}). Leave out those who bid more.")
        resampled, room = coins < chance, ceiling - bids
        # As if a price were drawn above the bid, and then again above that, each time with this chance.
        prices = np.where(resampled, ceiling - room * draws ** (1 / (1 - chance)), bids)
        return cls(prices, bids + resampled * room / chance)

    def pay(self, answers: Ints) -> Floats:
        return np.asarray(self.rates * answers)


def resample(
    policy: AllocationRule, bids: Floats, ceiling: float, rng: np.random.Generator, chance: float = 0.1
) -> Resampling:
    """For every pattern of answers, an honest bid earns the most on average over `rng`, and never loses money."""
    if not policy.monotone:
        raise InputError(
            f"Self-resampling needs a policy under which a higher bid never wins more work, and '{policy.name}' as set "
            "up here is not one. Use ccb-s or ccb-se with the exact solver."
        )
    return Resampling.of(bids, ceiling, chance, rng.random(len(bids)), rng.random(len(bids)))
