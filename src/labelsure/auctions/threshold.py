"""A one-off auction for the cheapest set of workers that is good enough, in which an honest bid is best."""

import numpy as np

from labelsure.arrays import Floats
from labelsure.paper.knapsack import exact, least_cost


def winning_prices(bids: Floats, weights: Floats, need: float) -> dict[int, float]:
    """Each winner's price: the highest bid with which they would still have won, or infinity if any would do."""
    winners = exact(bids, weights, need)
    if winners is None:
        return {}
    total, codes = bids[winners].sum(), np.arange(len(bids))
    return {
        worker: float(least_cost(bids, np.where(codes == worker, 0, weights), need) - (total - bids[worker]))
        for worker in codes[winners].tolist()
    }
