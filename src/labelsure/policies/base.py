"""What a policy is: one method, from what is known to what to do next."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.auctions.calls import Call
from labelsure.codes import EXPERT, Purpose
from labelsure.policies.view import View


class Ask(NamedTuple):
    """Ask `workers[i]` about `tasks[i]`."""

    tasks: Ints
    workers: Ints
    purpose: Purpose

    @classmethod
    def expert(cls, tasks: Ints, purpose: Purpose = Purpose.LEFT_TO_EXPERT) -> "Ask":
        return cls(tasks, np.full(len(tasks), EXPERT), purpose)


class Looks(NamedTuple):
    """The strikes of each look of the audit, rising, and how the promise's risk is shared among the looks."""

    strikes: tuple[int, ...]
    shares: tuple[float, ...] = (1.0,)


class Release(NamedTuple):
    """Freeze these labels, in this order. `strikes` counts only with a campaign's first release."""

    tasks: Ints
    labels: Ints
    strikes: int | Looks | None = None
    risks: Floats | None = None  # the chance that each label is wrong, for the estimates in the result


class Outlook(NamedTuple):
    """What is likely still to be spent, this decision included, and the most that the expert is likely to be asked."""

    low: float
    high: float
    expert_tasks: int


@dataclass(frozen=True)
class Decision:
    """What to do next. A decision that does nothing leaves every undecided task to the expert.

    A `call` on the bidders is carried out first, and the rest only if it moved no price; else the policy decides again.
    Once the strikes have run out, the expert gets all that is not settled, unless the decision takes a later `look`.
    """

    asks: Sequence[Ask] = ()
    release: Release | None = None
    call: Call | None = None
    look: int | None = None  # a later look of the audit, to take now
    outlook: Outlook | None = None
    remark: str | None = None  # a sentence for the user; the latest is shown with the result
    warning: str | None = None  # one that is shown only until the next decision, or until the job is done


class Policy(ABC):
    """Chooses whom to ask and what to release. It can change the bill, but the engine keeps the promise.

    The budget may cut a decision short, requests may be withdrawn, and a campaign may be resumed by a new instance.
    So a policy reads its position from the view, and keeps only what it can work out again.
    """

    name: ClassVar[str]
    promises: ClassVar[bool] = True  # False: releases skip the audit, and the result is never assured
    reads_content: ClassVar[bool] = False  # True: `view.content` is made ready before the ledger is locked

    def check(self, view: View) -> None:  # noqa: B027 - most policies take any job
        """Raise InputError, before anything is bought, if this policy cannot do the job."""

    @abstractmethod
    def decide(self, view: View) -> Decision: ...
