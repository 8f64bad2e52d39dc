"""What a policy may ask of the auction. Calls are plain data, so none can carry a bid back."""

from dataclasses import dataclass
from typing import TypeAlias

from labelsure.arrays import Floats


@dataclass(frozen=True)
class Lower:
    """One step of a descending clock auction: offer these prices. Only a bidder's price moves, and only down."""

    prices: Floats


@dataclass(frozen=True)
class Hire:
    """Auction the rest of the job to the cheapest workers whose weights add up to `need`.

    Bidders who lose leave. Each who wins is paid the highest bid that would have won, and holding it again changes
    nothing. `costs` are the posted prices in money units; a bidder's is ignored.
    """

    costs: Floats
    weights: Floats
    need: float


Call: TypeAlias = Lower | Hire
