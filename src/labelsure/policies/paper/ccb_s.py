"""CCB-S, for strategic workers: everyone gets every exploration task."""

from dataclasses import dataclass
from functools import cached_property

from labelsure.paper import exact
from labelsure.policies.base import Decision
from labelsure.policies.paper.ccb import Ccb
from labelsure.policies.paper.explore_then_auction import ExploreThenAuction
from labelsure.policies.view import View


@dataclass(kw_only=True)
class CcbS(Ccb):
    """Its stopping rule needs the costs, which sealed bids hide. So a job with bidders explores, then auctions."""

    name = "ccb-s"
    additive = False

    @property
    def monotone(self) -> bool:
        return self.solver is exact

    def decide(self, view: View) -> Decision:
        return self._auction.decide(view) if view.bidders.any() else super().decide(view)

    def _check_bidders(self, view: View) -> None:
        if view.bidders.any():
            self._auction.check(view)

    @cached_property
    def _auction(self) -> ExploreThenAuction:
        return ExploreThenAuction(constraint=self.constraint, risk=self.risk, deadline=self.deadline)
