"""The only holder of bids. All that leaves it is who stays, and at what price."""

from collections.abc import Mapping
from typing import NamedTuple

from labelsure.auctions.calls import Call
from labelsure.money import UNIT


class Verdict(NamedTuple):
    worker: int
    price: int
    stays: bool


class Auction:
    def __init__(self, wage_floor: int = 0) -> None:
        self.wage_floor = wage_floor
        self._worker_to_bid: dict[int, int] = {}

    def seal(self, worker: int, bid: int) -> None:
        """Take a worker's one bid. A second changes nothing."""
        self._worker_to_bid.setdefault(worker, bid)

    def accepts(self, worker: int, price: int) -> bool:
        return self._worker_to_bid[worker] <= price

    def settle(self, call: Call, bidder_to_price: Mapping[int, int]) -> list[Verdict]:
        """Carry out a call on the bidders who are still in, and list those for whom something changes."""
        verdicts = []
        for worker, price in bidder_to_price.items():
            if call.prices[worker] < price / UNIT:
                offer = max(self.wage_floor, round(float(call.prices[worker]) * UNIT))
                if offer < price:
                    verdicts.append(Verdict(worker, offer, self.accepts(worker, offer)))
        return verdicts
