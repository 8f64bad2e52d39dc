"""What can happen in a campaign. Its whole state follows from these, in order, so they are what a ledger stores.

Tasks, workers and labels are integer codes, and money is in units. A request's id is its position among all the rows
of `Requested` and `Held` events.
"""

from dataclasses import dataclass

from labelsure.arrays import Floats, Ints
from labelsure.codes import Presence


class Event:
    """One change to the state."""


@dataclass(frozen=True)
class Joined(Event):
    """A worker joins, and takes the next free code. A bidder's price is the ceiling; the bid is never in an event."""

    price: int
    tasks: Ints | None = None
    slow: bool = False
    bidder: bool = False


@dataclass(frozen=True)
class Priced(Event):
    worker: int
    price: int


@dataclass(frozen=True)
class Moved(Event):
    worker: int
    presence: Presence


@dataclass(frozen=True)
class Held(Event):
    """Answers that were paid for outside this campaign."""

    tasks: Ints
    workers: Ints
    labels: Ints
    confidences: Floats


@dataclass(frozen=True)
class Requested(Event):
    """`prices` are the most that each answer may cost, and count against the budget from now on."""

    round: int
    tasks: Ints
    workers: Ints
    prices: Ints
    purposes: Ints


@dataclass(frozen=True)
class Answered(Event):
    requests: Ints
    labels: Ints
    confidences: Floats
    costs: Ints


@dataclass(frozen=True)
class Corrected(Event):
    """These answers get other labels, at no further cost."""

    requests: Ints
    labels: Ints


@dataclass(frozen=True)
class Locked(Event):
    """The answers so far are about to be acted on, and can no longer be corrected."""


@dataclass(frozen=True)
class Repriced(Event):
    """The most that these open requests may cost has changed."""

    requests: Ints
    prices: Ints


@dataclass(frozen=True)
class Charged(Event):
    """Calls that gave no answer cost this much. Their requests stay as they are."""

    requests: Ints
    costs: Ints


@dataclass(frozen=True)
class Withdrawn(Event):
    requests: Ints


@dataclass(frozen=True)
class Planned(Event):
    """The audit gets one more look. All come before the first release."""

    strikes: int
    rate: float


@dataclass(frozen=True)
class Looked(Event):
    """This look is in force from now on, for earlier releases too."""

    look: int


@dataclass(frozen=True)
class Released(Event):
    """These labels are frozen, and take the next release positions. `risks` are the policy's, if it gave any."""

    tasks: Ints
    labels: Ints
    risks: Floats | None = None
    read_content: bool = False  # the policy had the tasks' content to go by


@dataclass(frozen=True)
class Forecast(Event):
    """The likely final bill, and the most tasks that the expert is likely to be asked in all."""

    low: int
    high: int
    expert_tasks: int


@dataclass(frozen=True)
class Remarked(Event):
    """Something that the policy found, and that the user should know."""

    text: str


@dataclass(frozen=True)
class Warned(Event):
    """What the policy fears for the rest of the job. None takes it back."""

    text: str | None
