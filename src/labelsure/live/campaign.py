"""An open live campaign. Any number of threads may share one, and any number of processes may open the same ledger."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

from labelsure import money
from labelsure.codes import Presence
from labelsure.engine import Outcome, Stop, new_secret
from labelsure.errors import InputError
from labelsure.live import consent, prices, progress, roster
from labelsure.live.book import Book
from labelsure.live.config import Config
from labelsure.live.folder import CONFIG, LEDGER, LINK
from labelsure.live.held import Held
from labelsure.live.inputs import settle_terms
from labelsure.live.ledger import Ledger, schema
from labelsure.live.records import PEOPLE, Stopped
from labelsure.live.session import Change, Session
from labelsure.live.status import Phase, Status
from labelsure.result import Result


class LiveCampaign:
    """Made by `start` or `open`. `runner.Runner` drives it, and `desk.Desk` is one person's side of it."""

    def __init__(self, folder: Path, session: Session) -> None:
        self.folder = folder
        self.notes: list[str] = []  # for the user, on the files that were read
        self.refusal: str | None = None  # why campaign.toml, as it is saved, is not followed
        self._session = session
        self._config_time = (folder / CONFIG).stat().st_mtime_ns

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Self]:
        """The campaign as its ledger has it, whatever has been done to its files since."""
        config = Config.read(folder)
        with closing(Ledger(folder, config.database)) as ledger:
            if not ledger.has_begun():
                raise InputError(f"The campaign in {folder} has not started. Start it with: labelsure run {folder}")
            with closing(Session(ledger, config)) as session:
                yield cls(folder, session)

    @classmethod
    @contextmanager
    def start(cls, folder: Path) -> Iterator[Self]:
        """Begin the campaign, or resume it with the changes made to campaign.toml. Nothing is bought yet."""
        config = Config.read(folder)
        with closing(Ledger(folder, config.database)) as ledger, closing(Session(ledger, config)) as session:
            campaign = cls(folder, session)
            campaign._follow(config)
            yield campaign

    @property
    def config(self) -> Config:
        return self._session.config

    @property
    def ledger(self) -> Ledger:
        return self._session.ledger

    def reading(self) -> AbstractContextManager[Book]:
        return self._session.reading()

    def writing(self) -> AbstractContextManager[Change]:
        """One transaction. Methods called inside it join it, so several changes can share a commit."""
        return self._session.writing()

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
            book, engine, hours = change.book, change.engine, self.config.expire_hours
            if not book.controls.paused:
                _expire(change, time.time() - 3600 * hours)
            if time.time() < max(book.grace.values(), default=0):
                return
            match progress.phase(book, 0 if eager else hours):
                case Phase.READY:
                    self._plan(change)
                case Phase.NO_WORKERS if consent.nobody_is_left(change):
                    change.record(Stopped(Stop.EXPERT_LIMIT.value, progress.expert_wanted(book) or 0))
                case Phase.DONE:
                    engine.lock()

    def pause(self, paused: bool = True) -> None:
        """Make no new requests or calls, and let none expire. Answers are still taken."""
        with self.writing() as change:
            if paused != change.book.controls.paused:
                change.record(replace(change.book.controls, paused=paused))

    def allow_expert(self, most: int | None = None) -> bool:
        """Agree to the expert's work that is held back, and say whether any was. `most` is the total that was shown."""
        with self.writing() as change:
            wanted = progress.expert_wanted(change.book)
            if wanted is None:
                return False
            if most is not None and wanted > most:
                raise InputError(f"The expert would now get {wanted:,} tasks, not {most:,}. Look at the cost again.")
            change.record(replace(change.book.controls, expert_tasks=wanted))
            return True

    def expect_invitees(self) -> None:
        """From now on a job with no worker waits for one, and does not go to the expert."""
        with self.writing() as change:
            if not change.book.controls.served:
                change.record(replace(change.book.controls, served=True))

    def add_person(self, name: str, price: object = None, *, pay_to: str | None = None) -> None:
        """Add a worker who is not in campaign.toml: at a posted price, or without one as a bidder."""
        if price is None and self.config.ceiling is None:
            raise InputError(f"Give {name!r} a price, or set ceiling in {CONFIG} so that they can bid.")
        with self.writing() as change:
            roster.add(change, name, None if price is None else money.price_to_units(price), pay_to)

    def status(self) -> Status:
        with self.reading() as book:
            return progress.summarise(book, self.config)

    def worst_case(self) -> float:
        """The most that the whole job can cost."""
        with self.reading() as book:
            most, budget = prices.worst_case(book, self.config), book.controls.budget
            return money.to_float(most if budget is None else min(most, max(budget, book.state.spent)))

    def result(self) -> Result:
        with self.writing() as change:
            book, engine = change.book, change.engine
            engine.stopped = Stop(book.stopped.reason) if book.stopped else None
            return Result(Outcome.of(engine), book.terms.tasks, book.terms.labels, book.names())

    def protect(self, *outputs: Path | None) -> None:
        """Refuse to write over one of the campaign's own files, or to write one output over another."""
        names = [CONFIG, LEDGER, LINK, self.config.tasks, *(held.file for held in self.config.held)]
        taken = {(self.folder / name).resolve(): "one of the campaign's own files" for name in names}
        for path in filter(None, outputs):
            if path.resolve() in taken:
                raise InputError(f"{path} is {taken[path.resolve()]}. Choose another name.")
            taken[path.resolve()] = "named for two outputs"

    def _plan(self, change: Change) -> None:
        book, engine = change.book, change.engine
        for spec in prices.metered(self.config):
            if (worker := book.current(spec)) is not None:
                engine.set_price(worker, prices.posted(book, spec))
        engine.expert_limit = consent.expert_limit(book)
        engine.leftover_limit = consent.leftover_limit(change, self.config)
        engine.ask()
        if engine.stopped:
            change.record(Stopped(engine.stopped.value, engine.expert_wanted))

    def _follow(self, config: Config) -> None:
        begun = None
        if self.ledger.has_begun():
            with self.reading() as book:
                begun = book.terms
        terms, notes = settle_terms(self.folder, config, begun)
        self.notes += [note for note in notes if note not in self.notes]
        if begun is None and terms.image:
            for task in range(len(terms.tasks)):
                terms.image_source(task, self.folder)
        held = [Held.read(self.folder, config, file, terms) for file in config.held]
        self.ledger.open(create=True)
        with self.ledger.writing() as connection:
            if connection.scalar(schema.campaign.select()) is None:
                connection.execute(schema.campaign.insert(), {"secret": new_secret(), "terms": terms.pack()})
        with self.writing() as change:
            change.book.terms.check_same(terms)  # another runner may have begun first
            change.book.check_currency(config.currency)
            roster.follow(change, config)
            for answers in held:
                self.notes += answers.add(change)
            if config.budget != change.book.controls.budget:
                change.record(replace(change.book.controls, budget=config.budget))
            self._session.config = config


def _expire(change: Change, deadline: float) -> None:
    """Set aside the people who have been silent since the deadline, as long as someone is left to take their work."""
    book, presence = change.book, change.book.state.pool.presence
    for worker, member in book.workers.items():
        overdue = member.kind in PEOPLE and book.active_at[worker] < deadline and len(book.waiting(worker))
        if overdue and presence.count(Presence.HERE) > (presence[worker] == Presence.HERE):
            roster.set_aside(change, worker)
