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
    least_sheet: int = 0  # the fewest audits that are worth a round trip of their own
    release_limit: int | None = None  # so that audits can show a missed class before all of it is released

    @property
    def last_round(self) -> bool:
        return self.trips_left <= 1

    @property
    def tiny_sheet(self) -> float:
        return self.least_sheet / 2

    @classmethod
    def of(cls, view: View, settings: RouterSettings) -> "Schedule":
        first, growth = settings.first_wave * pilot_size(view, settings), settings.exploration_growth
        if (view.slow & view.available).any():
            trips = _round_trips(view)
            opened = min(view.tasks, int(first * (view.tasks / first) ** min(1, trips / settings.slow_waves) + 0.5))
            step, left = _step_for_people(trips, settings)
            due = view.sheets_left > min(settings.release_trips, left)
            return cls(
                opened, trips > 1 and due, due, step, growth**settings.slow_batch, slow_rounds=True, trips_left=left
            )

        # The power is capped only so that it cannot overflow.
        before, opened = (int(min(view.tasks, first * settings.wave_growth ** min(view.round - i, 99))) for i in (2, 1))
        opened = opened if view.available.any() else view.tasks  # waves are for trying workers
        ready = view.plan is not None or opened >= settings.first_release * view.tasks
        if not view.slow_expert:
            limit = int(max(settings.release_limit * view.tasks, (settings.wave_growth - 1) * view.released)) + 1
            return cls(opened, ready, True, settings.release_step, growth, release_limit=limit)
        step, left = _step_for_people(_round_trips(view), settings, view.sheets_left)
        least = settings.slow_batch * pilot_size(view, settings)
        due = opened == view.tasks or any(before < share * view.tasks <= opened for share in settings.expert_rounds)
        due &= opened == view.tasks or view.sheets_left > settings.release_trips
        return cls(opened, ready and due, due, step, growth, slow_releases=True, trips_left=left, least_sheet=least)


def pilot_size(view: View, settings: RouterSettings) -> int:
    return max(1, int(settings.pilot_scale * view.tasks**0.5))


def capped_batch(view: View, settings: RouterSettings) -> int:
    """The fewest labels for the text model on the next sheet. The last two sheets are for the audit and the rest."""
    return int(settings.capped_batch * np.count_nonzero(view.undecided) / max(1, view.sheets_left - 2) ** 2)


def _round_trips(view: View) -> int:
    """The rounds in which people were asked. A round does not count if a quarter of their requests were withdrawn."""
    answers = view.answers
    slow = np.append(view.slow, view.slow_expert)[answers.worker] & (answers.round > 0)
    withdrawn = answers.label == WITHDRAWN
    return int(np.count_nonzero(np.bincount(answers.round[slow], np.where(withdrawn[slow], -3, 1)) > 0))


def _step_for_people(trips: int, settings: RouterSettings, sheets_left: float = math.inf) -> tuple[float, float]:
    """The release step, which grows as the round trips run out, and how many are left."""
    left = min(settings.round_trips - trips, sheets_left - 1)
    return max(settings.release_step, 1 / max(1, left)), left
