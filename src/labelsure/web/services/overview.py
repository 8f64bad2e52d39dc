"""What the requester sees. It holds no bid."""

import threading
import time
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from labelsure.engine import queries
from labelsure.job import money
from labelsure.job.names import Service
from labelsure.live.campaign import LiveCampaign
from labelsure.live.control import roster
from labelsure.live.people import payouts
from labelsure.live.state.status import Status, WorkerStatus
from labelsure.results.result import Result
from labelsure.web.services.keys import KeyHolder, Keys

_SECONDS_BETWEEN_ESTIMATES = 10
_BARS = 10
_PAYOUTS_REMEMBERED = 200
_ANSWERS_TO_RATE = 20  # an accuracy from fewer would mislead


@dataclass(frozen=True, kw_only=True)
class Member(WorkerStatus):
    accuracy: float | None
    accuracy_range: tuple[float, float] | None  # its 95% interval
    link: str | None  # "none", "active" or "revoked"; None if they are not a person, and can have none
    paid: bool  # by payout files
    pay_to: str | None


@dataclass(frozen=True)
class InvitationStatus:
    number: int
    price: float
    places: int
    joined: int
    answers_each: int
    closed: bool


@dataclass(frozen=True)
class PayoutFile:
    """One service's part of a payout. Prolific takes a file for each study, and so for each open invitation."""

    layout: Service
    invitation: int | None
    people: int
    total: Decimal


@dataclass(frozen=True)
class PayoutTotal:
    number: int
    people: int
    total: Decimal
    files: list[PayoutFile]
    in_no_file: list[str]  # those whose address neither service can pay


@dataclass(frozen=True)
class Overview:
    status: Status
    promise: str
    currency: str
    members: list[Member]
    invitations: list[InvitationStatus]
    payouts: list[PayoutTotal]
    due: PayoutTotal
    refused_edit: str | None  # why campaign.toml, as it is saved, is not followed


class CachedEstimates:
    """The figures that are slow to work out, as of one moment."""

    def __init__(self, result: Result, status: Status) -> None:
        self.result, self.status, self.made_at = result, status, time.monotonic()
        uses = result.workers.items()
        self.rated = {name: use for name, use in uses if use.answers >= _ANSWERS_TO_RATE and use.accuracy is not None}

    @cached_property
    def charts(self) -> list[tuple[str, str]]:
        """Each plot's title and SVG."""
        from labelsure.report import plots  # matplotlib takes a second to import
        from labelsure.report.plots import Points, Scale

        spent, uses, budget = queries.spent_by_round(self.result.outcome), self.result.workers, self.status.budget
        if not len(spent):
            return []
        curve = Points("spent", range(len(spent)), spent)
        cap = None if budget is None else Points("budget", [0, len(spent) - 1], [budget] * 2)
        bill = {part.replace("_", " "): cost for part, cost in self.result.bill.items()}
        most = sorted((name for name in uses if uses[name].answers), key=lambda name: -uses[name].cost)[:_BARS]
        known = self.rated.values()
        workers = Points("", [use.cost / use.answers for use in known], [use.accuracy or 0 for use in known])
        scales = Scale("Mean pay for an answer"), Scale("Estimated accuracy", percent=True)
        return [
            (title := "Spend by round", plots.lines(title, [curve], Scale("Round"), Scale("Spent"), reference=cap)),
            (title := "Parts of the bill", plots.bars(title, list(bill), {"": list(bill.values())}, Scale("Spent"))),
            (title := "Accuracy against price", plots.scatter(title, [workers], *scales)),
            (title := "Most paid", plots.bars(title, most, {"": [uses[name].cost for name in most]}, Scale("Pay"))),
        ]


class OverviewService:
    def __init__(self, campaign: LiveCampaign, keys: Keys) -> None:
        self._campaign, self._keys, self._lock = campaign, keys, threading.Lock()
        self._estimates: CachedEstimates | None = None
        self.shown: tuple[payouts.Payout, ...] = ()  # what was due each time that the overview was last shown

    def overview(self) -> Overview:
        campaign, keys, rated = self._campaign, self._keys, self.estimates().rated
        with campaign.reading() as state:
            status, team = campaign.status(), state.expert.team
            promise = state.job_spec.target.promise(status.tasks, status.unlabelled)
            workers = status.workers
            if team != [state.expert.name]:
                workers = [*(self._teammate(workers[0], name) for name in team), *workers[1:]]
            # The status leaves out a bidder who was revoked before they bid, but they can be given a new link.
            never_bid = (who for who in state.members.values() if who.worker is None and not who.active)
            workers = workers + [WorkerStatus(who.name, who.kind, False, "away", None, 0, 0, 0) for who in never_bid]
            people = {*team, *state.members}
            addresses = {name: roster.address(state, campaign.config, name) for name in people if state.is_person(name)}
            recorded, due = payouts.recorded(campaign), payouts.due(campaign)
            if due not in self.shown[:1]:
                self.shown = due, *self.shown[:_PAYOUTS_REMEMBERED]
        return Overview(
            status,
            promise,
            campaign.config.currency,
            members=[
                Member(
                    **vars(worker),
                    accuracy=rated[worker.name].accuracy if worker.name in rated else None,
                    accuracy_range=rated[worker.name].accuracy_range if worker.name in rated else None,
                    link=_link(keys.holders.get(worker.name))
                    if worker.kind == "person" and worker.name in people
                    else None,
                    paid=worker.name in addresses,
                    pay_to=addresses.get(worker.name),
                )
                for worker in workers
            ],
            invitations=[
                InvitationStatus(number, money.to_float(price), places, keys.joined[number], answers_each, closed)
                for number, _, closed, price, places, answers_each, _ in keys.invitations.values()
            ],
            payouts=list(map(self._total, recorded)),
            due=self._total(due),
            refused_edit=campaign.refusal,
        )

    def estimates(self) -> CachedEstimates:
        with self._lock:
            old, status = self._estimates, self._campaign.status()
            recent = old and time.monotonic() < old.made_at + _SECONDS_BETWEEN_ESTIMATES
            if old and (old.status == status or (recent and old.status.phase == status.phase)):
                return old
            self._estimates = CachedEstimates(self._campaign.result(), status)
            return self._estimates

    def _total(self, payout: payouts.Payout) -> PayoutTotal:
        groups = payouts.payees_by_service(self._campaign, payout)
        parts: dict[tuple[Service, int | None], set[str]] = {("paypal", None): set(groups["paypal"])}
        for name in groups["prolific"]:
            parts.setdefault(("prolific", self._keys.joined_by(name)), set()).add(name)
        files = [PayoutFile(*part, len(names), payout.only(names).total) for part, names in parts.items() if names]
        return PayoutTotal(payout.number, len(payout.lines), payout.total, files, groups[None])

    def _teammate(self, expert: WorkerStatus, name: str) -> WorkerStatus:
        with self._campaign.reading() as state:
            done, waiting = state.answered(name), len(state.share(name))
            cost = money.to_float(state.requests.cost(done))
        return replace(expert, name=name, answers=len(done), waiting=waiting, cost=cost)


def _link(holder: KeyHolder | None) -> str:
    return "none" if holder is None else "revoked" if holder.revoked else "active"
