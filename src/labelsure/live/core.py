"""An open campaign, on any storage. Any number of threads may share one."""

import time
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from labelsure.codes import Presence
from labelsure.engine import Outcome, Stop
from labelsure.job import money
from labelsure.job.content import Content
from labelsure.job.spec import JobSpec
from labelsure.live.config.settings import Config
from labelsure.live.control import consent, roster
from labelsure.live.control.held import HeldAnswers
from labelsure.live.state import prices, progress
from labelsure.live.state.records import Stopped
from labelsure.live.state.state import CampaignState
from labelsure.live.state.status import Phase, Status
from labelsure.live.storage.base import Storage, Transaction
from labelsure.policies import make_policy
from labelsure.results.result import Names, Result
from labelsure.workers.base import Context
from labelsure.workers.specs import PEOPLE


class CampaignCore:
    """The library, the commands and the pages all work through this. A `Runner` drives it."""

    def __init__(self, storage: Storage, folder: Path = Path(), *, asks_first: bool = False) -> None:
        """`folder` holds any images. With `asks_first`, much work for the expert waits until it is agreed to."""
        self.storage, self.folder, self._asks_first = storage, folder, asks_first
        self.notes: list[str] = []  # for the user, on what was read

    @property
    def config(self) -> Config:
        return self.storage.config

    def reading(self) -> AbstractContextManager[CampaignState]:
        return self.storage.reading()

    def writing(self) -> AbstractContextManager[Transaction]:
        return self.storage.writing()

    def follow(
        self,
        config: Config,
        job_spec: JobSpec,
        content: Content | None,
        secret: bytes,
        held: Iterable[HeldAnswers],
        name_to_private: Mapping[str, roster.Private],
    ) -> None:
        """Begin the campaign with this job and secret, or bring it into line with these settings. Nothing is bought."""
        if job_spec.image and self.storage.job_spec is None:
            for task in range(len(job_spec.tasks)):
                job_spec.image_source(task, self.folder)
        if content and (self.storage.policy or make_policy(config.policy)).reads_content:
            _ = content.vectors  # a model can take minutes, and must not hold the lock or fail once money is spent
        self.storage.begin(job_spec, secret)
        with self.writing() as change:
            change.state.job_spec.check_same(job_spec)  # another runner may have begun first
            change.state.check_currency(config.currency)
            roster.follow(change, config, name_to_private)
            for answers in held:
                self.notes += answers.add(change)
            self.set_budget(config.budget)
            self.storage.config, self.storage.content = config, content

    def reload(self) -> None:
        """Follow the settings again, if they can change while it runs."""

    def save(self, settings: dict[str, Any]) -> None:
        """Keep a program's settings, if the storage outlasts the program."""

    def set_budget(self, budget: int | None) -> None:
        self._set_controls(budget=budget)

    def advance(self, *, eager: bool = False) -> None:
        """Expire overdue requests, and plan the next round if none is open. `eager` waits for no more bids."""
        with self.writing() as change:
            state, engine, hours = change.state, change.engine, self.config.expire_hours
            if not state.controls.paused:
                _expire(change, time.time() - 3600 * hours)
            if time.time() < max(state.grace.values(), default=0):
                return
            match progress.phase(state, 0 if eager else hours):
                case Phase.READY:
                    self.plan()
                case Phase.NO_WORKERS if not self._asks_first and consent.nobody_is_left(change):
                    self.plan()
                case Phase.NO_WORKERS if consent.nobody_is_left(change):
                    change.record(Stopped(Stop.EXPERT_LIMIT.value, progress.expert_wanted(state) or 0))
                case Phase.DONE:
                    engine.lock()

    def plan(self) -> None:
        """Make the next round's requests, if none is open."""
        with self.writing() as change:
            state, engine = change.state, change.engine
            for spec in prices.metered(self.config):
                if (worker := state.current(spec)) is not None:
                    engine.set_price(worker, prices.posted(state, spec))
            if self._asks_first:
                engine.expert_limit = consent.expert_limit(state)
                engine.leftover_limit = consent.leftover_limit(change, self.config)
            engine.ask()
            if engine.stopped:
                change.record(Stopped(engine.stopped.value, engine.expert_wanted))

    def context(self) -> Context:
        with self.reading() as state:
            return Context(state.job_spec, self.folder, state.commitment, self._column)

    def status(self) -> Status:
        with self.reading() as state:
            return progress.summarise(state, self.config)

    def worst_case(self) -> float:
        """The most that the whole job can cost."""
        with self.reading() as state:
            most, budget = prices.worst_case(state, self.config), state.controls.budget
            return money.to_float(most if budget is None else min(most, max(budget, state.spent)))

    def result(self, names: Names | None = None) -> Result:
        """Without `names`, rows and labels go by the job's own."""
        with self.writing() as change:
            state, engine, job_spec = change.state, change.engine, change.state.job_spec
            engine.stopped = Stop(state.stopped.reason) if state.stopped else None
            names = names or Names(job_spec.ids, job_spec.labels)
            verdict = progress.verdict(state, self.config)
            return Result(Outcome.of(engine), job_spec, names, state.names(), vars(state.expert), verdict)

    def _set_controls(self, **changes: Any) -> None:
        with self.writing() as change:
            if (controls := replace(change.state.controls, **changes)) != change.state.controls:
                change.record(controls)

    def _column(self, name: str) -> list[str] | None:
        return None


def _expire(change: Transaction, deadline: float) -> None:
    """Set aside the people who have been silent since the deadline, as long as someone is left to take their work."""
    state = change.state
    for worker, member in state.workers.items():
        overdue = member.kind in PEOPLE and state.active_at[worker] < deadline and len(state.waiting(worker))
        if overdue and state.available_workers > (state.presence(worker) == Presence.HERE):
            roster.set_aside(change, worker)
