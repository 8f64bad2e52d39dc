"""The only holder of bids. All that leaves it is who stays, and at what price."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Floats
from labelsure.auctions.calls import Call, Hire, Lower
from labelsure.job.money import UNIT
from labelsure.paper.knapsack import exact, least_cost


class PriceChange(NamedTuple):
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

    def settle(self, call: Call, bidder_to_price: Mapping[int, int]) -> list[PriceChange]:
        """Carry out a call on the bidders who are still in, and list those for whom something changes."""
        return self._lower(call, bidder_to_price) if isinstance(call, Lower) else self._hire(call, bidder_to_price)

    def _lower(self, call: Lower, bidder_to_price: Mapping[int, int]) -> list[PriceChange]:
        changes = []
        for worker, price in bidder_to_price.items():
            if call.prices[worker] < price / UNIT:
                offer = max(self.wage_floor, round(float(call.prices[worker]) * UNIT))
                if offer < price:
                    changes.append(PriceChange(worker, offer, self.accepts(worker, offer)))
        return changes

    def _hire(self, call: Hire, bidder_to_price: Mapping[int, int]) -> list[PriceChange]:
        bids = call.costs.copy()
        for worker in bidder_to_price:
            bids[worker] = max(self.wage_floor, self._worker_to_bid[worker])
        won = winning_prices(bids, call.weights, call.need)
        # Winners come first: with the losers gone, their prices could not be worked out again after a crash.
        changes = [
            PriceChange(worker, max(round(won[worker]), self._worker_to_bid[worker]), True)
            for worker, price in bidder_to_price.items()
            if worker in won and won[worker] < float(price)
        ]
        return changes + [
            PriceChange(worker, price, False) for worker, price in bidder_to_price.items() if worker not in won
        ]


def winning_prices(bids: Floats, weights: Floats, need: float) -> dict[int, float]:
    """A threshold auction: each winner's highest bid that would still have won, or infinity if any would."""
    winners = exact(bids, weights, need)
    if winners is None:
        return {}
    total, codes = bids[winners].sum(), np.arange(len(bids))
    return {
        worker: float(least_cost(bids, np.where(codes == worker, 0, weights), need) - (total - bids[worker]))
        for worker in codes[winners].tolist()
    }
