"""On the falling clock an honest bid is best, on every realization."""

import pytest

from tests.core.crowds import Job

CEILING, FLOOR = 0.1, 0.01
COSTS = (0.015, 0.03, 0.045, 0.06, 0.085)


def run(seed, bids, **options):
    job = Job(400, seed=seed)
    sheets = [job.sheet(accuracy) for accuracy in job.rng.uniform(0.75, 0.97, len(bids) + 1)]
    workers = [job.reading(f"w{i}", sheets[i], bid=bid) for i, bid in enumerate(bids)]
    workers.append(job.reading("posted", sheets[-1], price=0.04))
    return job, job.campaign(workers, max_error=0.1, ceiling=CEILING, wage_floor=FLOOR, **options)


def offers(job, campaign):
    """Each worker's requests, as (price, count)."""
    made = {name: [] for name in job.sheets}
    while requests := campaign.ask():
        for request in requests:
            made[request.worker].append((request.price, len(request.tasks)))
            job.answer(campaign, request)
    return made


def profit(requests, cost):
    return sum((price - cost) * count for price, count in requests)


@pytest.mark.parametrize(("seed", "budget"), [(0, None), (1, 60)])
def test_no_other_bid_gains_and_an_honest_one_never_loses(seed, budget):
    honest = offers(*run(seed, COSTS, budget=budget))
    lies_that_lose = 0
    for i, cost in enumerate(COSTS):
        name = f"w{i}"
        assert all(price >= cost for price, _ in honest[name])
        # Only the price at which a worker leaves depends on the bid, so a bid between each two offers covers all bids.
        prices = {price for price, _ in offers(*run(seed, [*COSTS[:i], 0, *COSTS[i + 1 :]], budget=budget))[name]}
        for bid in {0, 2 * CEILING, *prices, *(price + 1e-9 for price in prices)}:
            lied = offers(*run(seed, [*COSTS[:i], bid, *COSTS[i + 1 :]], budget=budget))
            assert profit(lied[name], cost) <= profit(honest[name], cost) + 1e-9
            lies_that_lose += profit(lied[name], cost) < profit(honest[name], cost) - 1e-9
    assert lies_that_lose >= len(COSTS)


def test_prices_only_fall_and_stay_between_the_floor_and_the_ceiling():
    made = offers(*run(2, [0] * 8))
    assert {price for price, _ in made.pop("posted")} == {0.04}
    del made["expert"]
    for requests in made.values():
        prices = [price for price, _ in requests]
        assert prices == sorted(prices, reverse=True)
        assert all(FLOOR <= price <= CEILING for price in prices)


def test_competition_lowers_the_bill():
    def pay(bids):
        job, campaign = run(3, bids)
        return sum(use.cost for name, use in job.finish(campaign).workers.items() if name != "expert")

    assert pay([0.012] * 10) < 0.6 * pay([0.099] * 10)


def test_an_absent_bidders_price_falls_too():
    job, campaign = run(2, [0] * 8)
    campaign.withdraw("w0")
    job.finish(campaign)
    assert campaign._core.status().workers[1].price < CEILING
