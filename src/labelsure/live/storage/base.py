"""What a campaign needs of the place where it is kept."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace

from labelsure.engine import Engine
from labelsure.job.content import Content
from labelsure.job.spec import JobSpec
from labelsure.live.config.settings import Config
from labelsure.live.state import prices
from labelsure.live.state.records import Record
from labelsure.live.state.state import CampaignState
from labelsure.policies import Policy

SERVER_LOCK = -2  # held by `serve`, of which a campaign has one
PROGRAM_LOCK = -3  # held by the program that calls the campaign's `Worker` functions
POLLING_LOCK = 0  # held while a service is polled; the locks of leases come after it


@dataclass(frozen=True)
class Links:
    """Who has been given a link to the pages."""

    open_invitation: bool = False  # one has places left
    holders: list[str] = field(default_factory=list)
    revoked: set[str] = field(default_factory=set)
    allowances: dict[str, int] = field(default_factory=dict)  # of answers, for those who joined by an invitation


@dataclass
class Transaction:
    """All that `engine` does, and all that is passed to `record`, is kept together or not at all."""

    state: CampaignState
    engine: Engine
    record: Callable[[Record], None]

    def seal(self, worker: int, bid: int) -> None:
        """Keep a bid, which no record may hold."""

    def links(self) -> Links:
        return Links()


class Lease:
    """A runner's claim on the requests in flight, used within transactions. This one is for a runner with no rivals."""

    def others(self) -> set[int]:
        """The requests that other runners have in flight."""
        return set()

    def claim(self, requests: set[int]) -> None:
        """List all that this runner has in flight."""

    def clear_dead(self) -> list[int]:
        """Free the requests that runners had in flight when they died, and return them."""
        return []


class Storage(ABC):
    def __init__(self, config: Config, policy: Policy | None = None) -> None:
        """Without `policy`, it is the one that the config names."""
        self.config, self.policy = config, policy
        self.content: Content | None = None

    @property
    @abstractmethod
    def job_spec(self) -> JobSpec | None:
        """None until the campaign has begun."""

    @abstractmethod
    def begin(self, job_spec: JobSpec, secret: bytes) -> None:
        """Keep these, unless the campaign has its own already."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[CampaignState]: ...

    @abstractmethod
    def writing(self) -> AbstractContextManager[Transaction]:
        """One transaction. A block inside it joins it, so several changes can share a commit."""

    def lease(self) -> AbstractContextManager[Lease]:
        return nullcontext(Lease())

    def lock(self, number: int) -> AbstractContextManager[bool]:
        """Try for a lock that no other process can then take, and say whether that worked."""
        return nullcontext(True)

    def _engine_for(self, state: CampaignState, policy: Policy, journal: Callable[[Record], None]) -> Engine:
        own = weakref.proxy(self)  # a cycle would keep a finished job's arrays until the next full collection
        return Engine(state, policy, journal=journal, quote=lambda *asked: prices.quote(state, own.config, *asked))

    def _set_limits(self, state: CampaignState, engine: Engine) -> None:
        engine.budget, engine.auction.wage_floor = state.controls.budget, self.config.wage_floor
        engine.max_sheets = self.config.max_sheets
        if state.job.content is not self.content:
            state.job = replace(state.job, content=self.content)
