"""What a policy may ask of the auction. Calls are plain data, so none can carry a bid back."""

from dataclasses import dataclass
from typing import TypeAlias

from labelsure.arrays import Floats


@dataclass(frozen=True)
class Lower:
    """Turn the falling clock: offer each worker this price. Only a bidder's price moves, and only down."""

    prices: Floats


Call: TypeAlias = Lower
