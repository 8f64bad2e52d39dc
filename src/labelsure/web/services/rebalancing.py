"""Keeps work flowing among the people at their pages.

The policy plans a round only when the last is answered, so one person can hold up all the others. This module sees who
is present, and `policies.passing` chooses who gets which requests. Nothing happens unless someone is short of work.
"""

import logging
import time

import numpy as np

from labelsure.arrays import Ints
from labelsure.codes import Presence
from labelsure.engine import queries
from labelsure.live.campaign import LiveCampaign
from labelsure.live.control import roster
from labelsure.live.state import progress
from labelsure.live.state.budget import over_budget
from labelsure.live.state.state import CampaignState
from labelsure.live.state.status import Phase
from labelsure.policies import passing
from labelsure.results.result import Result
from labelsure.web.services.keys import Keys
from labelsure.web.services.working import WorkService

_SECONDS_PRESENT = 10  # since the page was last loaded; a page that waits for work reloads sooner
_SECONDS_BETWEEN_ESTIMATES = 15

_log = logging.getLogger(__name__)


class Rebalancer:
    def __init__(self, campaign: LiveCampaign, keys: Keys, working: WorkService) -> None:
        self._campaign, self._keys, self._working = campaign, keys, working
        self._open_since = time.time()  # nobody is absent while the server is down, or the job paused
        self._estimated_at = 0.0
        self._skill: passing.Skill | None = None

    def rebalance(self) -> None:
        config, now = self._campaign.config, time.time()
        deadline = now - 60 * config.idle_minutes
        with self._campaign.reading() as state:
            if state.controls.paused or over_budget(state):
                self._open_since, self._working.with_work = now, set()
                return
            short = self._short_of_work(state, now)
            idle = any(not len(state.waiting(code)) for code in short) and self._open_since < deadline
            absent = idle and self._absent(state, deadline, now)
            bids_overdue = (
                idle
                and state.round == 0
                and state.active_at.max() < deadline
                and progress.phase(state, config.expire_hours) == Phase.NO_WORKERS
            )
            # Only an audited promise still holds when another worker answers.
            backlog = short and state.job.audited and passing.backlogs(queries.open_round(state), self._queues(state))
        if absent:
            with self._campaign.writing() as change:
                for code in self._absent(change.state, deadline, now):
                    _log.info("Setting worker %d aside as absent", code)
                    roster.set_aside(change, code)
        elif bids_overdue:
            self._campaign.advance(eager=True)
        elif backlog:
            self._pass_on(now)
        with self._campaign.reading() as state:
            names = state.people(("person",))
            self._working.with_work = {name for name in names if len(state.waiting(state.code(name)))}

    def _people(self, state: CampaignState) -> dict[int, float]:
        """The workers who were given a link, and when each last looked at their page."""
        visits, members = self._working.visits, (state.members.get(name) for name in self._keys.holders)
        return {
            member.worker: visits[member.name].time if member.name in visits else 0
            for member in members
            if member and member.worker is not None
        }

    def _short_of_work(self, state: CampaignState, now: float) -> list[int]:
        return [
            code
            for code, seen in self._people(state).items()
            if seen > now - _SECONDS_PRESENT and state.presence(code) == Presence.HERE and len(state.waiting(code)) <= 1
        ]

    def _absent(self, state: CampaignState, deadline: float, now: float) -> list[int]:
        """Who has work and does not answer, or has left the page. The next round would wait for either."""
        left_by = min(deadline, now - _SECONDS_PRESENT)
        return [
            code
            for code, seen in self._people(state).items()
            if state.active_at[code] < deadline
            and (len(state.waiting(code)) or (seen < left_by and state.presence(code) == Presence.HERE))
        ]

    def _queues(self, state: CampaignState) -> dict[int, Ints]:
        return {code: state.waiting(code) for code in self._people(state)}

    def _pass_on(self, now: float) -> None:
        if self._skill is None or now > self._estimated_at + _SECONDS_BETWEEN_ESTIMATES:
            self._skill, self._estimated_at = _skill(self._campaign.result()), now
        with self._campaign.writing() as change:
            state, takers = change.state, self._short_of_work(change.state, now)
            ids, workers = passing.pass_on(queries.open_round(state), self._queues(state), takers, self._skill)
            if len(ids):
                _log.info("Passing %d requests to people who are short of work", len(ids))
                change.engine.reassign(ids, workers)


def _skill(result: Result) -> passing.Skill:
    """After few answers, the middle of an accuracy's interval is steadier than the estimate itself."""
    ranges = np.array([use.accuracy_range or (np.nan, np.nan) for use in result.workers.values()])
    return passing.Skill.of(ranges[:-1].mean(1), result.outcome.answers)
