"""How far a job has come and how fast it may go. It follows from the view alone, so any instance can resume it.

Tasks are opened in a shuffled order, in growing waves. Machines get many small rounds. People get few round trips.
"""

import math
from dataclasses import dataclass

import numpy as np

from labelsure.codes import WITHDRAWN
from labelsure.policies.adaptive.settings import RouterSettings
from labelsure.policies.view import View


@dataclass(frozen=True)
class Schedule:
    opened: int  # how many of the shuffled tasks may get answers
    may_release: bool
    may_ask_expert: bool
    release_step: float  # the share of the remaining strikes that this round may risk
    exploration_growth: float
    slow_rounds: bool = False  # every round is a round trip, so nothing that could be done now should wait
    slow_releases: bool = False  # only releases need a round trip, so they wait while there is much to buy
    trips_left: float = math.inf  # round trips to people
    release_limit: int | None = None  # so that audits can show a missed class before all of it is released

    @property
    def last_round(self) -> bool:
        return self.trips_left <= 1

    @classmethod
    def of(cls, view: View, settings: RouterSettings) -> "Schedule":
        first, growth = settings.first_wave * pilot_size(view, settings), settings.exploration_growth
        if (view.slow & view.available).any():
            trips = _round_trips(view)
            opened = min(view.tasks, int(first * (view.tasks / first) ** min(1, trips / settings.slow_waves) + 0.5))
            step, left = _step_for_people(trips, settings)
            return cls(opened, trips > 1, True, step, growth**settings.slow_batch, slow_rounds=True, trips_left=left)

        # The power is capped only so that it cannot overflow.
        before, opened = (int(min(view.tasks, first * settings.wave_growth ** min(view.round - i, 99))) for i in (2, 1))
        opened = opened if view.available.any() else view.tasks  # waves are for trying workers
        ready = view.plan is not None or opened >= settings.first_release * view.tasks
        if not view.slow_expert:
            limit = int(max(settings.release_limit * view.tasks, (settings.wave_growth - 1) * view.released)) + 1
            return cls(opened, ready, True, settings.release_step, growth, release_limit=limit)
        step, left = _step_for_people(_round_trips(view), settings)
        due = opened == view.tasks or any(before < share * view.tasks <= opened for share in settings.expert_rounds)
        return cls(opened, ready and due, due, step, growth, slow_releases=True, trips_left=left)


def pilot_size(view: View, settings: RouterSettings) -> int:
    return max(1, int(settings.pilot_scale * view.tasks**0.5))


def _round_trips(view: View) -> int:
    """The rounds in which people were asked. A round does not count if a quarter of their requests were withdrawn."""
    answers = view.answers
    slow = np.append(view.slow, view.slow_expert)[answers.worker] & (answers.round > 0)
    withdrawn = answers.label == WITHDRAWN
    return int(np.count_nonzero(np.bincount(answers.round[slow], np.where(withdrawn[slow], -3, 1)) > 0))


def _step_for_people(trips: int, settings: RouterSettings) -> tuple[float, int]:
    """The release step, which grows as the round trips run out, and how many are left."""
    left = settings.round_trips - trips
    return max(settings.release_step, 1 / max(1, left)), left
