"""The promise: a random audit, with one or more looks. `docs/promises.md` has the proof.

Every released label is checked by the expert with the same chance, whatever made it right or wrong. A *look* is such a
chance with a number of strikes, and it vouches for the releases up to its last strike. A later look checks more of the
same releases, and allows more strikes. The engine and `verify` both learn what is settled from `Plan` alone.
"""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import SKIPPED

_COINS_PER_BLOCK = 1024


class Look(NamedTuple):
    strikes: int
    rate: float


class Standing(NamedTuple):
    """Where the releases stand, given the audits answered so far."""

    strikes: int  # of the look in force
    final: int  # releases before this position can no longer become void
    void_from: int | None  # None until that look's last strike


@dataclass(frozen=True)
class Plan:
    """The looks are fixed before the first release, and their rates rise. `current` only moves on."""

    looks: tuple[Look, ...]
    current: int = 0

    @property
    def strikes(self) -> int:
        return self.looks[self.current].strikes

    @property
    def rate(self) -> float:
        return self.looks[self.current].rate

    @property
    def later(self) -> range:
        """The looks that can still be taken."""
        return range(self.current + 1, len(self.looks))

    def first_looks(self, secret: bytes, start: int, rows: Ints) -> Ints:
        """The first look that audits each release from position `start`, or one past the last. Each has its `rows`."""
        sizes, size_of = np.unique(rows, return_inverse=True)
        chances = np.array([audit_chances(look.rate, sizes) for look in self.looks])
        heads = coins(secret, start, start + len(rows), chances if len(sizes) == 1 else chances[:, size_of])
        return np.asarray((~heads).sum(0, np.int8))

    def standing(self, releases: int, positions: Ints, first_looks: Ints, frozen: Ints, verdicts: Ints) -> Standing:
        """Count strikes in the order of release. A release is final if any look so far vouches for it.

        `positions` are the audited releases, rising. `frozen` are their labels, and `verdicts` the expert's or codes.
        """
        answered = verdicts >= SKIPPED
        wrong, reach, final = answered & (verdicts != frozen), 0, 0
        for number, (strikes, _) in enumerate(self.looks[: self.current + 1]):
            own = first_looks <= number
            struck = positions[own & wrong][:strikes]
            end = int(struck[-1]) + 1 if len(struck) == strikes else releases
            reach, final = max(reach, end), max(final, int(positions[own & ~answered].min(initial=end)))
        return Standing(len(struck), final, reach if len(struck) == self.strikes else None)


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
