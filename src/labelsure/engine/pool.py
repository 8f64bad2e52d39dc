"""The workers of a campaign, by code."""

from functools import cached_property

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import Presence
from labelsure.engine.events import Joined
from labelsure.job import money
from labelsure.policies.view import Reach


class Pool:
    """Each round needs the workers as arrays, so those are kept until something changes."""

    def __init__(self, tasks: int) -> None:
        self.members: list[Joined] = []
        self.prices: list[int] = []
        self.presence: list[Presence] = []
        self._tasks = tasks

    def __len__(self) -> int:
        return len(self.members)

    def add(self, member: Joined) -> None:
        self.members.append(member)
        self.prices.append(member.price)
        self.presence.append(Presence.HERE)
        self._forget("units", "amounts", "available", "slow", "bidders", "reach")

    def set_price(self, worker: int, price: int) -> None:
        self.prices[worker] = price
        self._forget("units", "amounts")

    def move(self, worker: int, presence: Presence) -> None:
        self.presence[worker] = presence
        self._forget("available")

    @cached_property
    def units(self) -> Ints:
        return np.array(self.prices, np.int64)

    @cached_property
    def amounts(self) -> Floats:
        return np.array([money.to_float(price) for price in self.prices], float)

    @cached_property
    def available(self) -> Flags:
        return np.array([presence == Presence.HERE for presence in self.presence], bool)

    @cached_property
    def slow(self) -> Flags:
        return np.array([member.slow for member in self.members], bool)

    @cached_property
    def bidders(self) -> Flags:
        return np.array([member.bidder for member in self.members], bool)

    @cached_property
    def reach(self) -> Reach:
        return Reach(self._tasks, [member.tasks for member in self.members])

    def _forget(self, *names: str) -> None:
        for name in names:
            vars(self).pop(name, None)
