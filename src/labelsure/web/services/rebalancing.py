"""Keeps work flowing among the people at their pages.

The policy plans a round only when the last is answered, so one person can hold up all the others. Nothing here reads a
bid, and nothing happens unless someone is short of work.
"""

import time

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import EXPERT, SKIPPED, WITHDRAWN, Presence, Purpose
from labelsure.live.campaign import LiveCampaign
from labelsure.live.control import roster
from labelsure.live.state import progress
from labelsure.live.state.budget import over_budget
from labelsure.live.state.state import CampaignState
from labelsure.live.state.status import Phase
from labelsure.results.result import Result
from labelsure.web.services.keys import Keys
from labelsure.web.services.working import WorkService

_SECONDS_PRESENT = 10  # since a look at the page; one that waits looks more often
_SECONDS_BETWEEN_ESTIMATES = 15
_MOST_AT_ONCE = 20
_MOST_SHARES = 1.5  # of an even share of a round, so that a quick guesser cannot take it all


class Rebalancer:
    def __init__(self, campaign: LiveCampaign, keys: Keys, working: WorkService) -> None:
        self._campaign, self._keys, self._working = campaign, keys, working
        self._open_since = time.time()  # nobody is absent while the server is down, or the job paused
        self._estimated_at = 0.0
        self._skill: Floats = np.empty(0)
        self._best_case: Floats = np.empty(0)

    def tend(self) -> None:
        config, now = self._campaign.config, time.time()
        deadline = now - 60 * config.idle_minutes
        with self._campaign.reading() as state:
            if state.controls.paused or over_budget(state):
                self._open_since, self._working.called = now, set()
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
            # The paper's policies rest on who answers. The audit does not.
            backlog = short and state.job.audited and self._backlogs(state)
        if absent:
            with self._campaign.writing() as change:
                for code in self._absent(change.state, deadline, now):
                    roster.set_aside(change, code)
        elif bids_overdue:
            self._campaign.advance(eager=True)
        elif backlog:
            self._share(now)
        with self._campaign.reading() as state:
            names = state.people(("person",))
            self._working.called = {name for name in names if len(state.waiting(state.code(name)))}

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
        """Those who do not answer. Those who have merely left count too, or the next round would wait for them."""
        left_by = min(deadline, now - _SECONDS_PRESENT)
        return [
            code
            for code, seen in self._people(state).items()
            if state.active_at[code] < deadline
            and (len(state.waiting(code)) or (seen < left_by and state.presence(code) == Presence.HERE))
        ]

    def _backlogs(self, state: CampaignState) -> dict[int, Ints]:
        """Each person's requests that another could take. The first two may be on their screen."""
        purposes = state.requests.rows.purpose
        queues = {code: state.waiting(code)[2:] for code in self._people(state)}
        spare = {code: ids[purposes[ids] == Purpose.ROUTING] for code, ids in queues.items() if len(ids) > 1}
        return {code: ids for code, ids in spare.items() if len(ids) > 1}

    def _share(self, now: float) -> None:
        """Pass the end of a long queue to those who cost no more, and are not known to answer worse."""
        if now > self._estimated_at + _SECONDS_BETWEEN_ESTIMATES:
            self._skill, self._best_case = _estimate(self._campaign.result())
            self._estimated_at = now
        with self._campaign.writing() as change:
            state, requests = change.state, change.state.requests
            short, backlogs, rows = self._short_of_work(state, now), self._backlogs(state), requests.rows
            room, moved, takers = _room(state, list(self._people(state)), short), [], []
            for taker in short:
                fair = [holder for holder in backlogs if _of(self._best_case, taker, 1) >= _of(self._skill, holder, 0)]
                fair = [holder for holder in fair if state.price(holder) >= state.price(taker)]
                if fair and room[taker] > 0:
                    holder = max(fair, key=lambda holder: len(backlogs[holder]))
                    ids = backlogs[holder][len(backlogs[holder]) // 2 :]
                    earlier = requests.find(rows.task[ids], taker)
                    new = (earlier < 0) | (rows.label[earlier] == WITHDRAWN)
                    new &= state.pool.reach.allows(rows.task[ids], np.full(len(ids), taker))
                    ids = ids[new & (rows.price[ids] >= state.price(taker))][-min(_MOST_AT_ONCE, room[taker]) :]
                    backlogs[holder] = backlogs[holder][~np.isin(backlogs[holder], ids)]
                    moved += ids.tolist()
                    takers += [taker] * len(ids)
            if moved:
                change.engine.reassign(np.array(moved), np.array(takers, np.int32))


def _estimate(result: Result) -> tuple[Floats, Floats]:
    """Each worker's share of right answers, with a skip as wrong, and the most that it may well be."""
    ranges = np.array([use.accuracy_range or (np.nan, np.nan) for use in result.workers.values()])
    accuracies = ranges[:-1].mean(1)  # steadier than the estimate itself, after few answers
    answers = result.outcome.answers
    own = answers.worker != EXPERT
    given = np.bincount(answers.worker[own], minlength=len(accuracies))
    skips = np.bincount(answers.worker[own & (answers.label == SKIPPED)], minlength=len(accuracies))
    usual = np.nanmean(accuracies) if np.isfinite(accuracies).any() else 1
    skill = np.nan_to_num(accuracies, nan=usual) * (1 - skips / given.clip(1))
    return skill, skill + 1 / np.sqrt(given + 1)


def _of(estimates: Floats, worker: int, newcomer: float) -> float:
    return float(estimates[worker]) if worker < len(estimates) else newcomer


def _room(state: CampaignState, people: list[int], short: list[int]) -> Ints:
    """How many more requests of this round each worker may be passed."""
    rows = state.requests.rows
    current = (rows.round == state.round) & (rows.label != WITHDRAWN) & (rows.worker != EXPERT)
    counts = np.bincount(rows.worker[current], minlength=len(state.pool))
    sharers = list({*short, *(code for code in people if counts[code])})
    return int(_MOST_SHARES * counts[sharers].sum() / max(1, len(sharers))) + 1 - counts
