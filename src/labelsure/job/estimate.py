"""A share of the rows, with its interval. It imports no NumPy, so that `status` starts quickly."""

import math
from typing import NamedTuple


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        """The ends are rounded outwards, so that what is printed holds too."""
        places = max(1, 1 - math.floor(math.log10(100 * self.high))) if self.high else 1
        steps = 10 ** (places + 2)
        low, high = math.floor(round(self.low * steps, 6)) / steps, math.ceil(round(self.high * steps, 6)) / steps
        interval = "exact" if self.low == self.high else f"{low:.{places}%} to {high:.{places}%}"
        return f"{self.value:.{places}%} ({interval})"


def error_sentence(error_rate: Estimate | None) -> str | None:
    """None if the expert gave every label."""
    return f"Estimated error rate, with its 95% interval: {error_rate}." if error_rate and error_rate.high else None
