"""What a worker is sent. It says nothing about anyone else, or about why a task was asked."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from labelsure.live.people.assignments import Refusal

Step = Literal["bid", "task", "undo", "waiting", "paused", "outbid", "finished", "done"]
Notice = Refusal | Literal["repeated", "finished"]

NOTICES: dict[Notice, str] = {
    "repeated": "You had answered that task already. Your first answer stands, and is paid once.",
    "teammate": "While you had that task open, another of your team answered it. Yours is not recorded or paid.",
    "withdrawn": "That task went to someone else while you were away. Your answer is not recorded or paid.",
    "budget": "That task went to someone else while you were away, and the job has no money left to pay for it twice. "
    "Your answer is not recorded or paid.",
    "finished": "You had finished already, so that answer is not recorded or paid.",
    "locked": "Your answer has been used already, so it can no longer be changed. It is still paid.",
}


@dataclass(frozen=True)
class Task:
    id: int
    question: str
    image: str | None
    labels: list[str]
    price: float


@dataclass(frozen=True)
class Last:
    """The person's latest answer. A label of None is a skip."""

    task: int
    label: str | None
    may_undo: bool


@dataclass(frozen=True)
class Work:
    """`payable` is `earned` less its fraction of a cent. `notice` says why what was just sent changed nothing."""

    name: str
    role: Literal["expert", "bidder", "worker"]
    state: Step
    task: Task | None
    last: Last | None
    left: int
    answers: int
    earned: float
    payable: Decimal
    currency: str
    price: float | None
    wage_floor: float | None
    answers_wanted: int | None
    out_of_budget: bool
    may_finish: bool
    completion_code: str | None
    notice: str | None = None
