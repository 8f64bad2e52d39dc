"""What a live campaign stores besides the engine's events. Field names are stored: never change one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from labelsure.arrays import Ints
from labelsure.engine.events import Event


class CampaignEvent:
    """A change that the engine need not know of."""


Record: TypeAlias = Event | CampaignEvent


@dataclass(frozen=True)
class Appointed(CampaignEvent):
    """Who the expert is. `team` are the names that may answer for them."""

    name: str
    kind: str
    identity: str
    team: list[str]
    endpoint: str | None = None  # where an LLM is served


@dataclass(frozen=True)
class Enrolled(CampaignEvent):
    """The latest facts about a name in the pool."""

    name: str
    kind: str
    identity: str  # what the answers depend on: if it changes, the name goes to a new worker
    worker: int | None  # the engine's code; None for a bidder who has not bid
    listed: bool = True  # in campaign.toml, rather than added while the campaign runs
    active: bool = True
    pay_to: str | None = None


@dataclass(frozen=True)
class Credited(CampaignEvent):
    """This member of the expert's team gave these answers."""

    name: str
    requests: Ints


@dataclass(frozen=True)
class Imported(CampaignEvent):
    """A file of held answers was read."""

    digest: str


@dataclass(frozen=True)
class Controls(CampaignEvent):
    """The requester's latest settings. `expert_tasks` is how many they have agreed to hand the expert."""

    budget: int | None = None
    paused: bool = False
    expert_tasks: int = 0
    served: bool = False  # so people can be invited


@dataclass(frozen=True)
class Stopped(CampaignEvent):
    """The next round was held back. There is no use in planning it again until something else is recorded."""

    reason: str
    expert_wanted: int


@dataclass(frozen=True)
class Grace(CampaignEvent):
    """Nothing is decided before this time, so that a person can still undo their last answer."""

    name: str
    until: float


@dataclass(frozen=True)
class Addressed(CampaignEvent):
    """A person is paid at `pay_to`, for as long as campaign.toml gives `listed` for them."""

    name: str
    pay_to: str | None
    listed: str | None


@dataclass(frozen=True)
class Retired(CampaignEvent):
    """The key with this hash was replaced or revoked, and never works again."""

    digest: str


class PayLine(NamedTuple):
    """One person's part of a payout, in money units."""

    name: str
    answers: int  # since their last payout
    earned: int  # by those answers
    amount: int  # in whole cents, with what was carried before
    carried: int  # the fraction of a cent left for next time


@dataclass(frozen=True)
class Paid(CampaignEvent):
    currency: str
    lines: Sequence[Sequence[Any]]  # each a `PayLine`


@dataclass(frozen=True)
class Metered(CampaignEvent):
    """The tokens that servers reported for these answers."""

    requests: Ints
    read: Ints
    written: Ints


@dataclass(frozen=True)
class Overran(CampaignEvent):
    """The most tokens that a worker's server has reported beyond what a call allowed."""

    worker: int
    read: int = 0
    written: int = 0
