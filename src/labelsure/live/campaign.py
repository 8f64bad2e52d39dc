"""An open live campaign. Any number of threads may share one, and any number of processes may open the same ledger."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from labelsure.codes import Presence
from labelsure.engine import Outcome, Stop, new_secret
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.live.config.folder import CONFIG, LEDGER, LINK
from labelsure.live.config.settings import Config
from labelsure.live.config.tasks_file import settle_job_spec, unshown_column
from labelsure.live.control import consent, roster
from labelsure.live.control.held import Held
from labelsure.live.state import prices, progress
from labelsure.live.state.records import Stopped
from labelsure.live.state.state import CampaignState
from labelsure.live.state.status import Phase, Status
from labelsure.live.storage.ledger import Ledger, schema
from labelsure.live.storage.session import LedgerStorage, Transaction
from labelsure.results.result import Result
from labelsure.workers.base import Context
from labelsure.workers.specs import PEOPLE


class LiveCampaign:
    """Made by `start` or `open`. `runner.Runner` drives it, and `desk.Desk` is one person's side of it."""

    def __init__(self, folder: Path, storage: LedgerStorage) -> None:
        self.folder = folder
        self.notes: list[str] = []  # for the user, on the files that were read
        self.refusal: str | None = None  # why campaign.toml, as it is saved, is not followed
        self._storage = storage
        self._config_time = (folder / CONFIG).stat().st_mtime_ns

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Self]:
        """The campaign as its ledger has it, whatever has been done to its files since."""
        config = Config.read(folder)
        with closing(Ledger(folder, config.database)) as ledger:
            if not ledger.has_begun():
                raise InputError(f"The campaign in {folder} has not started. Start it with: labelsure run {folder}")
            with closing(LedgerStorage(ledger, config)) as storage:
                yield cls(folder, storage)

    @classmethod
    @contextmanager
    def start(cls, folder: Path) -> Iterator[Self]:
        """Begin the campaign, or resume it with the changes made to campaign.toml. Nothing is bought yet."""
        config = Config.read(folder)
        with closing(Ledger(folder, config.database)) as ledger, closing(LedgerStorage(ledger, config)) as storage:
            campaign = cls(folder, storage)
            campaign._follow(config)
            yield campaign

    @property
    def config(self) -> Config:
        return self._storage.config

    @property
    def ledger(self) -> Ledger:
        return self._storage.ledger

    def reading(self) -> AbstractContextManager[CampaignState]:
        return self._storage.reading()

    def writing(self) -> AbstractContextManager[Transaction]:
        """One transaction. Methods called inside it join it, so several changes can share a commit."""
        return self._storage.writing()

    def reload(self) -> None:
        """Follow campaign.toml if it was saved again. A refusal is raised once, and kept in `refusal`."""
        path = self.folder / CONFIG
        if path.exists() and (saved := path.stat().st_mtime_ns) != self._config_time:
            self._config_time, self.refusal = saved, None
            try:
                self._follow(Config.read(self.folder))
            except InputError as error:
                self.refusal = f"The change to {CONFIG} is not used. {error}"
                raise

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
                    self._plan(change)
                case Phase.NO_WORKERS if consent.nobody_is_left(change):
                    change.record(Stopped(Stop.EXPERT_LIMIT.value, progress.expert_wanted(state) or 0))
                case Phase.DONE:
                    engine.lock()

    def pause(self, paused: bool = True) -> None:
        """Make no new requests or calls, and let none expire. Answers are still taken."""
        with self.writing() as change:
            if paused != change.state.controls.paused:
                change.record(replace(change.state.controls, paused=paused))

    def allow_expert(self, most: int | None = None) -> bool:
        """Agree to the expert's work that is held back, and say whether any was. `most` is the total that was shown."""
        with self.writing() as change:
            wanted = progress.expert_wanted(change.state)
            if wanted is None:
                return False
            if most is not None and wanted > most:
                raise InputError(f"The expert would now get {wanted:,} tasks, not {most:,}. Look at the cost again.")
            change.record(replace(change.state.controls, expert_tasks=wanted))
            return True

    def expect_invitees(self) -> None:
        """From now on a job with no worker waits for one, and does not go to the expert."""
        with self.writing() as change:
            if not change.state.controls.served:
                change.record(replace(change.state.controls, served=True))

    def add_person(self, name: str, price: object = None, *, pay_to: str | None = None) -> None:
        """Add a worker who is not in campaign.toml: at a posted price, or without one as a bidder."""
        if price is None and self.config.ceiling is None:
            raise InputError(f"Give {name!r} a price, or set ceiling in {CONFIG} so that they can bid.")
        with self.writing() as change:
            roster.add(change, name, None if price is None else money.price_to_units(price), pay_to)

    def context(self) -> Context:
        with self.reading() as state:
            column = partial(unshown_column, self.folder, self.config, state.job_spec)
            return Context(state.job_spec, self.folder, state.commitment, column)

    def status(self) -> Status:
        with self.reading() as state:
            return progress.summarise(state, self.config)

    def worst_case(self) -> float:
        """The most that the whole job can cost."""
        with self.reading() as state:
            most, budget = prices.worst_case(state, self.config), state.controls.budget
            return money.to_float(most if budget is None else min(most, max(budget, state.spent)))

    def result(self) -> Result:
        with self.writing() as change:
            state, engine = change.state, change.engine
            engine.stopped = Stop(state.stopped.reason) if state.stopped else None
            return Result(Outcome.of(engine), state.job_spec.tasks, state.job_spec.labels, state.names())

    def protect(self, *outputs: Path | None) -> None:
        """Refuse to write over one of the campaign's own files, or to write one output over another."""
        names = [CONFIG, LEDGER, LINK, self.config.tasks, *(held.file for held in self.config.held)]
        taken = {(self.folder / name).resolve(): "one of the campaign's own files" for name in names}
        for path in filter(None, outputs):
            if path.resolve() in taken:
                raise InputError(f"{path} is {taken[path.resolve()]}. Choose another name.")
            taken[path.resolve()] = "named for two outputs"

    def _plan(self, change: Transaction) -> None:
        state, engine = change.state, change.engine
        for spec in prices.metered(self.config):
            if (worker := state.current(spec)) is not None:
                engine.set_price(worker, prices.posted(state, spec))
        engine.expert_limit = consent.expert_limit(state)
        engine.leftover_limit = consent.leftover_limit(change, self.config)
        engine.ask()
        if engine.stopped:
            change.record(Stopped(engine.stopped.value, engine.expert_wanted))

    def _follow(self, config: Config) -> None:
        begun = None
        if self.ledger.has_begun():
            with self.reading() as state:
                begun = state.job_spec
        job_spec, notes = settle_job_spec(self.folder, config, begun)
        self.notes += [note for note in notes if note not in self.notes]
        if begun is None and job_spec.image:
            for task in range(len(job_spec.tasks)):
                job_spec.image_source(task, self.folder)
        held = [Held.read(self.folder, config, file, job_spec) for file in config.held]
        self.ledger.open(create=True)
        with self.ledger.writing() as connection:
            if connection.scalar(schema.campaign.select()) is None:
                connection.execute(schema.campaign.insert(), {"secret": new_secret(), "terms": job_spec.pack()})
        with self.writing() as change:
            change.state.job_spec.check_same(job_spec)  # another runner may have begun first
            change.state.check_currency(config.currency)
            roster.follow(change, config)
            for answers in held:
                self.notes += answers.add(change)
            if config.budget != change.state.controls.budget:
                change.record(replace(change.state.controls, budget=config.budget))
            self._storage.config = config


def _expire(change: Transaction, deadline: float) -> None:
    """Set aside the people who have been silent since the deadline, as long as someone is left to take their work."""
    state, presence = change.state, change.state.pool.presence
    for worker, member in state.workers.items():
        overdue = member.kind in PEOPLE and state.active_at[worker] < deadline and len(state.waiting(worker))
        if overdue and presence.count(Presence.HERE) > (presence[worker] == Presence.HERE):
            roster.set_aside(change, worker)
