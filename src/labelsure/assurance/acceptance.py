"""Acceptance sampling: bounds on the wrong labels in a fixed set. `docs/how-to/pass-or-fail.md` has the proof.

The audit cannot do this: it bounds the wrong labels that are left once its finds are corrected, and only from above.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

from scipy.stats import hypergeom

_FIRST_SHARE = 1 / 3  # of the risk


class Stage(NamedTuple):
    """The first `size` rows of a random order."""

    size: int
    risk: float

    def bounds(self, rows: int, wrong: int) -> tuple[int, int]:
        """The least and the most wrong labels among all `rows` that fit `wrong` of them in this sample."""
        totals = range(wrong, wrong + rows - self.size + 1)
        least = bisect_left(totals, True, key=lambda total: hypergeom.sf(wrong - 1, rows, total, self.size) > self.risk)
        over = bisect_left(totals, True, key=lambda total: hypergeom.cdf(wrong, rows, total, self.size) <= self.risk)
        return totals[least], totals[over - 1]


def stages(rows: int, allowed: int, risk: float) -> list[Stage]:
    """The first is the smallest that perfect labels pass. Each later one is twice as large, and the last is all."""
    own = risk * _FIRST_SHARE
    first = bisect_left(range(rows), True, 1, key=lambda size: hypergeom.pmf(0, rows, allowed + 1, size) <= own)
    later = range(1, math.ceil(math.log2(rows / first)))
    unit = (risk - own) / sum(1 / (number + 1) for number in later) if later else 0
    partial = [Stage(first, own), *(Stage(first * 2**number, unit / (number + 1)) for number in later)]
    return [*(stage for stage in partial if stage.size < rows), Stage(rows, 0)]
