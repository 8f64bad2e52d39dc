"""Recording what one worker answers, however it arrives."""

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT, OPEN
from labelsure.live.control import roster
from labelsure.live.state.records import Credited
from labelsure.live.storage.base import Transaction


def record_answers(change: Transaction, name: str, ids: Ints, labels: Ints, confidences: Floats | None = None) -> int:
    """Record answers, late ones too, and return how many were new. `name` is paid for them.

    Raises:
        InputError: The budget has no room for the late ones. Nothing was recorded.
    """
    state, ids = change.state, change.engine.reopen(ids)
    unanswered = ids[state.requests.label(ids) == OPEN]
    new = change.engine.tell(ids, labels, confidences)
    if new and state.requests.worker(ids[0]) == EXPERT and state.is_person(name):
        change.record(Credited(name, np.unique(unanswered)))
    return new


def take_answers(change: Transaction, name: str, ids: Ints, labels: Ints) -> int:
    """The same, for a person who shows by answering that they are back."""
    if new := record_answers(change, name, ids, labels):
        roster.bring_back(change, int(change.state.requests.worker(ids[0])))
    return new
