"""What can happen in a campaign. Its whole state follows from these, in order, so they are what a ledger stores.

Tasks, workers and labels are integer codes, and money is in units. A request's id is its position among all the rows
of `Requested` and `Held` events.
"""

from dataclasses import dataclass
from typing import TypeAlias

from labelsure.arrays import Floats, Ints
from labelsure.codes import Presence


@dataclass(frozen=True)
class Joined:
    """A worker joins, and takes the next free code. A bidder's price is the ceiling; the bid is never in an event."""

    price: int
    tasks: Ints | None = None
    slow: bool = False
    bidder: bool = False


@dataclass(frozen=True)
class Priced:
    worker: int
    price: int


@dataclass(frozen=True)
class Moved:
    worker: int
    presence: Presence


@dataclass(frozen=True)
class Held:
    """Answers that were paid for outside this campaign."""

    tasks: Ints
    workers: Ints
    labels: Ints
    confidences: Floats


@dataclass(frozen=True)
class Requested:
    """`prices` are the most that each answer may cost, and count against the budget from now on."""

    round: int
    tasks: Ints
    workers: Ints
    prices: Ints
    purposes: Ints


@dataclass(frozen=True)
class Answered:
    requests: Ints
    labels: Ints
    confidences: Floats
    costs: Ints


@dataclass(frozen=True)
class Corrected:
    """These answers get other labels, at no further cost."""

    requests: Ints
    labels: Ints


@dataclass(frozen=True)
class Locked:
    """The answers so far are about to be acted on, and can no longer be corrected."""


@dataclass(frozen=True)
class Repriced:
    """The most that these open requests may cost has changed."""

    requests: Ints
    prices: Ints


@dataclass(frozen=True)
class Charged:
    """Calls that gave no answer cost this much. Their requests stay as they are."""

    requests: Ints
    costs: Ints


@dataclass(frozen=True)
class Withdrawn:
    requests: Ints


@dataclass(frozen=True)
class Planned:
    strikes: int
    rate: float


@dataclass(frozen=True)
class Released:
    """These labels are frozen, and take the next release positions. `risks` are the policy's, if it gave any."""

    tasks: Ints
    labels: Ints
    risks: Floats | None = None
    read_content: bool = False  # the policy had the tasks' content to go by


@dataclass(frozen=True)
class Forecast:
    """The likely final bill, and the most tasks that the expert is likely to be asked in all."""

    low: int
    high: int
    expert_tasks: int


@dataclass(frozen=True)
class Remarked:
    """Something that the policy found, and that the user should know."""

    text: str


@dataclass(frozen=True)
class Warned:
    """What the policy fears for the rest of the job. None takes it back."""

    text: str | None


Event: TypeAlias = (
    Joined
    | Priced
    | Moved
    | Held
    | Requested
    | Answered
    | Corrected
    | Locked
    | Repriced
    | Charged
    | Withdrawn
    | Planned
    | Released
    | Forecast
    | Remarked
    | Warned
)
