"""A program's arguments, as the settings that campaign.toml would hold."""

from collections.abc import Container
from pathlib import Path
from typing import Any

from labelsure.api.workers import LLM, section_of
from labelsure.errors import InputError
from labelsure.job.worker import Worker
from labelsure.live.config.folder import CONFIG, read_settings
from labelsure.live.config.settings import Config, explaining
from labelsure.workers.specs import IN_MEMORY

_NO_QUESTION = "{text}"


class Description:
    def __init__(self, keys: dict[str, Any], folder: Path | None) -> None:
        """`keys` are those of campaign.toml, but for the workers. None leaves a key out."""
        self.keys, self.folder = keys, folder
        self.workers: dict[str, Worker | LLM] = {}  # by name, the expert first

    @property
    def has_question(self) -> bool:
        return self.keys["question"] is not None

    def add(self, worker: Worker | LLM, taken: Container[str] = ()) -> None:
        name = section_of(worker)["name"]
        if name in self.workers or name in taken:
            raise InputError(f"Two workers are named {name!r}. Give each, and the expert, a name of their own.")
        if isinstance(worker, LLM) and not self.has_question:
            raise InputError(f'{name!r} is an LLM, so pass question=, such as "Is this message spam? {{text}}".')
        if isinstance(worker, Worker) and worker.bid is not None and self.keys["ceiling"] is None:
            raise InputError(f"{name!r} bids, so pass ceiling=, the most that you would pay for an answer.")
        self.workers[name] = worker

    def settings(self, only: Worker | LLM | None = None) -> dict[str, Any]:
        """In a folder, the keys that a call has no argument for stay as they were written."""
        folder, everyone = self.folder, iter(self.workers.values())
        expert, workers = section_of(next(everyone)), list(map(section_of, [only] if only else everyone))
        saved = read_settings(folder) if folder and (folder / CONFIG).exists() else {}
        if "tasks" in saved:
            raise InputError(
                f"{folder} holds a campaign with a tasks file. Use `labelsure run`, or name another folder."
            )
        question = self.keys["question"] if self.has_question else _NO_QUESTION
        settings = saved | self.keys | {"question": question, "expert": expert, "workers": workers}
        return {key: value for key, value in settings.items() if value is not None}

    def config(self, only: Worker | LLM | None = None, **unsaved: Any) -> Config:
        """With `only`, the other workers are left out, so that adding one takes no longer for being among many."""
        with explaining("The arguments need mending"):
            return Config.model_validate(self.settings(only) | unsaved, context=None if self.folder else IN_MEMORY)
