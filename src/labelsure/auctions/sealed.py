"""The only holder of bids. All that leaves it is who stays, and at what price."""

from collections.abc import Mapping
from typing import NamedTuple

from labelsure.auctions.calls import Call, Hire, Lower
from labelsure.auctions.threshold import winning_prices
from labelsure.job.money import UNIT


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
        return self._lower(call, bidder_to_price) if isinstance(call, Lower) else self._hire(call, bidder_to_price)

    def _lower(self, call: Lower, bidder_to_price: Mapping[int, int]) -> list[Verdict]:
        verdicts = []
        for worker, price in bidder_to_price.items():
            if call.prices[worker] < price / UNIT:
                offer = max(self.wage_floor, round(float(call.prices[worker]) * UNIT))
                if offer < price:
                    verdicts.append(Verdict(worker, offer, self.accepts(worker, offer)))
        return verdicts

    def _hire(self, call: Hire, bidder_to_price: Mapping[int, int]) -> list[Verdict]:
        bids = call.costs.copy()
        for worker in bidder_to_price:
            bids[worker] = max(self.wage_floor, self._worker_to_bid[worker])
        won = winning_prices(bids, call.weights, call.need)
        # Winners come first: with the losers gone, their prices could not be worked out again after a crash.
        verdicts = [
            Verdict(worker, max(round(won[worker]), self._worker_to_bid[worker]), True)
            for worker, price in bidder_to_price.items()
            if worker in won and won[worker] < float(price)
        ]
        return verdicts + [
            Verdict(worker, price, False) for worker, price in bidder_to_price.items() if worker not in won
        ]
