"""What the promise is about. It is stored when a campaign starts, and can never change."""

import base64
import json
import mimetypes
import re
import zlib
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

from labelsure.errors import InputError
from labelsure.job import question
from labelsure.job.labels import Labels
from labelsure.job.target import Target

START_AFRESH = (
    "Undo the change, or start a new campaign in another folder. To bring along the answers bought so far, run "
    "`labelsure export DIR --answers answers.csv` and list that file under [[held]]. "
    "If nothing so far is worth keeping, delete the ledger instead (ledger.sqlite in the folder)."
)

READER = 1  # raise it whenever the same tasks file comes to be read differently


@dataclass(frozen=True)
class JobSpec:
    tasks: list[str]  # a task's code is its place here
    columns: dict[str, list[str]]  # only those that may be shown
    labels: list[str]
    question: str
    image: str | None
    max_error: float
    confidence: float
    audited: bool
    numbered: bool = False  # the tasks file has no ids, so its rows' numbers stand for them
    reader: int = 0  # the READER that read the tasks

    @classmethod
    def unpack(cls, data: bytes) -> "JobSpec":
        return cls(**json.loads(zlib.decompress(data)))

    def pack(self) -> bytes:
        return zlib.compress(json.dumps({field.name: getattr(self, field.name) for field in fields(self)}).encode(), 1)

    @property
    def target(self) -> Target:
        return Target(self.max_error, self.confidence)

    @cached_property
    def classes(self) -> Labels:
        return Labels(self.labels)

    @cached_property
    def task_to_code(self) -> dict[str, int]:
        return dict(zip(self.tasks, range(len(self.tasks)), strict=True))

    def row(self, task: int) -> dict[str, str]:
        return {name: values[task] for name, values in self.columns.items()}

    def ask(self, task: int) -> str:
        return question.fill(self.question, self.row(task))

    def image_url(self, task: int, folder: Path) -> str | None:
        """The image for another service, which cannot read this folder."""
        image = self.image_source(task, folder)
        if isinstance(image, Path):
            return f"data:{mimetypes.guess_type(image)[0]};base64,{base64.b64encode(image.read_bytes()).decode()}"
        return image

    def image_source(self, task: int, folder: Path) -> str | Path | None:
        """The task's image: its URL, or a file that lies within the campaign's folder."""
        value = self.columns[self.image][task] if self.image else ""
        if not value or value.startswith(("http://", "https://")):
            return value or None
        path = (folder / value).resolve()
        if not path.is_relative_to(folder.resolve()) or not path.is_file():
            raise InputError(f"The image {value!r} of the task {self.tasks[task]!r} is not a file within {folder}.")
        return path

    def check_same(self, other: "JobSpec") -> None:
        """Refuse a change that would void the promise. A new order of the tasks or labels is no change."""
        if self == other:
            return
        tasks = "tasks, or the order of the rows that gives their ids," if self.numbered else "tasks"
        changes = {
            "question": (self.question, self.image) != (other.question, other.image),
            "labels": set(self.labels) != set(other.labels),
            "max_error or confidence": self.target != other.target,
            "policy's audit": self.audited != other.audited,
            tasks: self.columns.keys() != other.columns.keys() or not self._has_tasks_of(other),
        }
        for what, changed in changes.items():
            if changed:
                raise InputError(
                    f"The {what} changed since this campaign began, which would void its promise. {START_AFRESH}"
                )

    def _has_tasks_of(self, other: "JobSpec") -> bool:
        ours, theirs = self._rows(), other._rows()
        if self.reader == other.reader:
            return ours == theirs
        # The first reader wrote nested values another way, and took a last task named "Total" for a row of sums.
        if len(theirs) == len(ours) + 1 and "total" in other.tasks[-1].casefold():
            theirs.pop(other.tasks[-1], None)
        return ours.keys() == theirs.keys() and all(
            old == new or (new.startswith(("[", "{")) and _contents(old) == _contents(new))
            for task, row in ours.items()
            for old, new in zip(row, theirs[task], strict=True)
        )

    def _rows(self) -> dict[str, tuple[str, ...]]:
        return dict(zip(self.tasks, zip(*self.columns.values(), strict=True), strict=True))


def _contents(nested: str) -> str:
    """The letters and digits of a nested value, whichever way it is quoted and escaped."""
    return re.sub(r"\\[nrt]|\W|null|none|nan", "", nested.casefold())
