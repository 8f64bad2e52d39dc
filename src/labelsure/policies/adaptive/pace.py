"""How far a job has come and how fast it moves, worked out from the view alone so that any instance can resume it.

Tasks are taken in a shuffled order, in growing waves. Machines get many small rounds. People get about ten round trips.
"""

from dataclasses import dataclass

import numpy as np

from labelsure.codes import WITHDRAWN
from labelsure.policies.view import View

_PILOT = 0.4  # times the square root of the number of tasks
_GROWTH = 1.45
_FIRST_RELEASE = 0.04  # the share of the tasks to see before the strikes are chosen
_FIRST_RELEASES = 0.08  # the share of the tasks that any round may release
_STRIDE = 0.42  # the share of the remaining strikes that one round may risk
_LEARNING = 2.4

_TRIPS = 10  # by the last of which all is released; the expert may then need one more
_WAVES = 5  # with slow workers
_EXPERT_GATES = (0.02, 0.06, 0.15, 0.4)  # with a slow expert alone: the shares of the tasks at which they are asked


@dataclass(frozen=True)
class Pace:
    front: int  # how many of the shuffled tasks are in play
    may_release: bool
    may_ask_expert: bool
    stride: float
    learning: float  # by how much a round may multiply what is known of a worker
    hurried: bool = False  # every round is a round trip, so nothing that could be done now is put off
    patient: bool = False  # only releases mean a round trip, so they wait while there is much to buy
    last_call: bool = False
    most_releases: int | None = None  # in this round, so that audits show a missed class before it is all released

    @classmethod
    def of(cls, view: View) -> "Pace":
        first = 2 * pilot_size(view)
        if (view.slow & view.available).any():
            trips = _trips(view)
            front = int(first * (view.tasks / first) ** min(1, trips / _WAVES) + 0.5)
            return cls(
                min(front, view.tasks),
                trips > 1,
                True,
                _stride(trips),
                _LEARNING**3,
                hurried=True,
                last_call=trips >= _TRIPS - 1,
            )

        before, front = (min(view.tasks, int(first * _GROWTH ** min(view.round - i, 99))) for i in (2, 1))
        ripe = view.plan is not None or front >= _FIRST_RELEASE * view.tasks
        if not view.slow_expert:
            most = int(max(_FIRST_RELEASES * view.tasks, (_GROWTH - 1) * view.released)) + 1
            return cls(front, ripe, True, _STRIDE, _LEARNING, most_releases=most)
        trips = _trips(view)
        gate = front == view.tasks or any(before < share * view.tasks <= front for share in _EXPERT_GATES)
        return cls(front, ripe and gate, gate, _stride(trips), _LEARNING, patient=True, last_call=trips >= _TRIPS - 1)


def pilot_size(view: View) -> int:
    return max(1, int(_PILOT * view.tasks**0.5))


def _trips(view: View) -> int:
    """The rounds in which people were asked. One that they mostly did not answer is not counted."""
    answers = view.answers
    slow = np.append(view.slow, view.slow_expert)[answers.worker] & (answers.round > 0)
    lost = answers.label == WITHDRAWN
    return int(np.count_nonzero(np.bincount(answers.round[slow], np.where(lost[slow], -3, 1)) > 0))


def _stride(trips: int) -> float:
    return max(_STRIDE, 1 / max(1, _TRIPS - trips))
