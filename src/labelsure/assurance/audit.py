"""The promise: a random audit with a fixed number of strikes. `docs/promises.md` has the proof.

Every released label is checked by the expert with the same chance, whatever made it right or wrong, and releasing ends
at the last strike. So the number of wrong labels that slip out is at most negative binomial, for any workers.
"""

import hashlib
from dataclasses import dataclass

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import SKIPPED

_COINS_PER_BLOCK = 1024


@dataclass(frozen=True)
class Plan:
    """Fixed before the first release, and never changed."""

    strikes: int
    rate: float

    @classmethod
    def of(cls, strikes: int, allowed: int, risk: float) -> "Plan":
        """The lowest audit rate at which more than `allowed` wrong labels slip out with chance at most `risk`."""
        from scipy.special import betainccinv  # slow to import, and a resumed campaign never needs it

        return cls(strikes, float(betainccinv(strikes, allowed + 1, risk)))


@dataclass(frozen=True)
class Standing:
    """Where the releases stand, given the audits answered so far."""

    strikes: int
    final: int  # releases before this position can no longer become void
    void_from: int | None  # None until the last strike


def usual_strikes(allowed: int) -> int:
    """A fair choice when nothing is known about the workers."""
    return max(1, int(0.4 * allowed ** (2 / 3) + 0.5))


def audit_chances(rate: float, rows: Ints) -> Floats:
    """For tasks that each stand for so many identical rows: the chance that any row's coin would have come up."""
    return np.where(rows == 1, rate, 1 - (1 - rate) ** rows)


def coins(secret: bytes, start: int, stop: int, rate: float | Floats) -> Flags:
    """Say which of the release positions from `start` up to `stop` are audited."""
    return np.asarray(draws(secret, start, stop) < rate)


def draws(secret: bytes, start: int, stop: int) -> Floats:
    """Each coin, from 0 to under 1. It depends only on the secret and its position, so a crash cannot flip it again."""
    first, last = start // _COINS_PER_BLOCK, -(-stop // _COINS_PER_BLOCK)
    stream = b"".join(
        hashlib.shake_256(secret + block.to_bytes(8, "big")).digest(8 * _COINS_PER_BLOCK)
        for block in range(first, last)
    )
    numbers = np.frombuffer(stream, ">u8")[start - first * _COINS_PER_BLOCK :][: stop - start]
    return np.asarray((numbers >> 11) / 2**53)


def standing(plan: Plan, releases: int, positions: Ints, frozen: Ints, verdicts: Ints) -> Standing:
    """Count strikes in the order of release.

    `positions` are the audited releases, rising; `frozen` their labels; `verdicts` the expert's labels or codes.
    """
    answered = verdicts >= SKIPPED
    struck = positions[answered & (verdicts != frozen)][: plan.strikes]
    void_from = int(struck[-1]) + 1 if len(struck) == plan.strikes else None
    final = positions[~answered].min(initial=releases if void_from is None else void_from)
    return Standing(len(struck), int(final), void_from)
