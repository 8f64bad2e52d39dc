"""A campaign in a folder, with a ledger. Any number of processes may open the same one."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import tomli_w

from labelsure import tables
from labelsure.engine import new_secret
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.live.config.content_files import read_content
from labelsure.live.config.folder import CONFIG, LEDGER, LINK, replacing
from labelsure.live.config.settings import Config
from labelsure.live.config.tasks_file import read_rows, settle_job_spec
from labelsure.live.control import roster
from labelsure.live.control.held_files import read_held_file
from labelsure.live.core import CampaignCore
from labelsure.live.state import progress
from labelsure.live.storage.ledger import Ledger
from labelsure.live.storage.ledger.storage import LedgerStorage, LedgerTransaction
from labelsure.policies import Policy

_HEADING = "# Written by a Python program. Each call writes the keys that it has arguments for, and keeps the others.\n"


class LiveCampaign(CampaignCore):
    """Made by `start` or `open`."""

    storage: LedgerStorage

    def __init__(self, storage: LedgerStorage, folder: Path, *, asks_first: bool) -> None:
        super().__init__(storage, folder, asks_first=asks_first)
        self.refusal: str | None = None  # why campaign.toml, as it is saved, is not followed
        self._config_time = self._saved_at()

    @classmethod
    @contextmanager
    def connect(
        cls, folder: Path, config: Config, policy: Policy | None = None, *, asks_first: bool = True
    ) -> Iterator[Self]:
        with (
            closing(Ledger(folder, config.database)) as ledger,
            closing(LedgerStorage(ledger, config, policy)) as storage,
        ):
            yield cls(storage, folder, asks_first=asks_first)

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Self]:
        """The campaign as its ledger has it, whatever has been done to its files since."""
        with cls.connect(folder, Config.read(folder)) as campaign:
            if not campaign.ledger.has_begun():
                raise InputError(f"The campaign in {folder} has not started. Start it with: labelsure run {folder}")
            yield campaign

    @classmethod
    @contextmanager
    def start(cls, folder: Path) -> Iterator[Self]:
        """Begin the campaign, or resume it with the changes made to campaign.toml. Nothing is bought yet."""
        with cls.connect(folder, Config.read(folder)) as campaign:
            campaign._follow_files(campaign.config)
            yield campaign

    @property
    def ledger(self) -> Ledger:
        return self.storage.ledger

    def writing(self) -> AbstractContextManager[LedgerTransaction]:
        return self.storage.writing()

    def reload(self) -> None:
        """Follow campaign.toml if it was saved again. A refusal is raised once, and kept in `refusal`."""
        if (saved := self._saved_at()) not in (None, self._config_time):
            self._config_time, self.refusal = saved, None
            try:
                self._follow_files(Config.read(self.folder))
            except InputError as error:
                self.refusal = f"The change to {CONFIG} is not used. {error}"
                raise InputError(self.refusal) from None

    def save(self, settings: dict[str, Any]) -> None:
        """Write campaign.toml for a program, whole or not at all, so that the commands work on its folder."""
        with replacing(self.folder / CONFIG) as file:
            file.write((_HEADING + tomli_w.dumps(settings)).encode())
        self._config_time = self._saved_at()

    def pause(self, paused: bool = True) -> None:
        """Make no new requests or calls, and let none expire. Answers are still taken."""
        self._set_controls(paused=paused)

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
        self._set_controls(served=True)

    def add_person(self, name: str, price: object = None, *, pay_to: str | None = None) -> None:
        """Add a worker who is not in campaign.toml: at a posted price, or without one as a bidder."""
        if price is None and self.config.ceiling is None:
            raise InputError(f"Give {name!r} a price, or set ceiling in {CONFIG} so that they can bid.")
        with self.writing() as change:
            roster.add(change, name, None if price is None else money.price_to_units(price), pay_to)

    def protect(self, *outputs: Path | None) -> None:
        """Refuse to write over one of the campaign's own files, or to write one output over another."""
        names = [CONFIG, LEDGER, LINK, self.config.tasks, *(held.file for held in self.config.held)]
        names += [name for name in (self.config.texts, self.config.embeddings) if isinstance(name, str)]
        taken = {(self.folder / name).resolve(): "one of the campaign's own files" for name in filter(None, names)}
        for path in filter(None, outputs):
            if path.resolve() in taken:
                raise InputError(f"{path} is {taken[path.resolve()]}. Choose another name.")
            taken[path.resolve()] = "named for two outputs"

    def _saved_at(self) -> int | None:
        path = self.folder / CONFIG
        return path.stat().st_mtime_ns if path.exists() else None

    def _follow_files(self, config: Config) -> None:
        job_spec, notes = settle_job_spec(self.folder, config, self.storage.job_spec)
        self.notes += [note for note in notes if note not in self.notes]
        held = [read_held_file(self.folder, config, file, job_spec) for file in config.held]
        self.follow(config, job_spec, read_content(self.folder, config, job_spec), new_secret(), held, {})

    def _column(self, name: str) -> list[str] | None:
        with self.reading() as state:
            job_spec = state.job_spec
        if (column := tables.find_column(read_rows(self.folder, self.config, job_spec), name)) is None:
            return None
        row_to_text = dict(zip(job_spec.ids.rows, column, strict=True))
        return list(map(row_to_text.__getitem__, job_spec.tasks))
