"""Dividing the promise's risk among the looks of an audit. `docs/promises.md` has the proof.

A look with s strikes *fails* if fewer than s of the first `allowed + s` wrong releases are audited at its rate. The
promise can be broken only if some look fails. The looks share their coins, so they tend to fail together.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import betaincc, betainccinv, gammaln, xlog1py, xlogy

from labelsure.arrays import Floats, Ints
from labelsure.assurance.audit import Look, Plan

# With several looks, the work is the number of looks times the square of the strikes.
MOST_LOOKS = 16
MOST_STRIKES = 1000

_BISECTIONS = 32  # a rate is then at most 3e-10 too high


@lru_cache(maxsize=256)
def plan_for(strikes: tuple[int, ...], shares: tuple[float, ...], allowed: int, risk: float, repeats: bool) -> Plan:
    """The lowest rates at which each look adds its share of `risk`. With `repeats`, some task has several rows."""
    risks = risk * np.array(shares) / sum(shares)
    if repeats or len(strikes) == 1:
        rates = np.maximum.accumulate(betainccinv(strikes, allowed + 1, risks))
        return Plan(tuple(map(Look, strikes, rates.tolist())))
    counts, looks = _AuditCounts(allowed, strikes[-1]), []
    for each, own in zip(strikes, risks, strict=True):
        counts.extend(each)
        low, high = counts.rate, 1.0
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if counts.failing(middle) > own else (low, middle)
        counts.take(high)
        looks.append(Look(each, high))
    return Plan(tuple(looks))


def risk_of(looks: Sequence[Look], allowed: int, repeats: bool) -> float:
    """The chance that any of these looks fails. With `repeats`, a bound on it."""
    if repeats or len(looks) == 1:
        return float(sum(betaincc(strikes, allowed + 1, rate) for strikes, rate in looks))
    counts, risk = _AuditCounts(allowed, looks[-1].strikes), 0.0
    for strikes, rate in looks:
        counts.extend(strikes)
        risk += counts.failing(rate)
        counts.take(rate)
    return risk


def are_in_order(strikes: Sequence[int]) -> bool:
    """Whether these can be the strikes of an audit's looks."""
    few = len(strikes) == 1 or (1 < len(strikes) <= MOST_LOOKS and strikes[-1] <= MOST_STRIKES)
    return few and strikes[0] >= 1 and list(strikes) == sorted(set(strikes))


class _AuditCounts:
    """The chance of each number of audits among the first `allowed + strikes` wrong releases, with no look failed yet.

    Numbers from `most` up are left out, since no look can fail after those.
    """

    def __init__(self, allowed: int, most: int) -> None:
        self.rate, self._allowed, self._strikes = 0.0, allowed, 0
        self._numbers = np.arange(most)
        self._chances: Floats = np.eye(1, most)[0]

    def extend(self, strikes: int) -> None:
        """Add the wrong releases that the next look counts as well."""
        added = _binomial(self._numbers, np.asarray(strikes - self._strikes), self.rate)
        self._chances, self._strikes = np.convolve(self._chances, added)[: len(added)], strikes

    def failing(self, rate: float) -> float:
        """The chance that the next look is the first to fail, at this rate."""
        missing = self._strikes - self._numbers[: self._strikes]
        return float(self._chances[: self._strikes] @ betaincc(missing, self._allowed + 1, self._rise(rate)))

    def take(self, rate: float) -> None:
        before = np.flatnonzero(self._chances)[:, None]
        moves = _binomial(self._numbers - before, self._allowed + self._strikes - before, self._rise(rate))
        self._chances, self.rate = self._chances[before[:, 0]] @ moves, rate
        self._chances[: self._strikes] = 0

    def _rise(self, rate: float) -> float:
        """The chance that a release which was not audited so far is audited at this rate."""
        return (rate - self.rate) / (1 - self.rate) if rate > self.rate else 0.0


def _binomial(hits: Ints, trials: Ints, chance: float) -> Floats:
    possible = (hits >= 0) & (hits <= trials)
    hits, misses = hits * possible, (trials - hits) * possible
    ways = gammaln(hits + misses + 1) - gammaln(hits + 1) - gammaln(misses + 1)
    return np.asarray(possible * np.exp(ways + xlogy(hits, chance) + xlog1py(misses, -chance)))
