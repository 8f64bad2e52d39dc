"""What the promise is about. It is stored when a campaign starts, and can never change."""

import base64
import json
import mimetypes
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from labelsure.errors import InputError
from labelsure.job import question
from labelsure.job.ids import Ids, merge_identical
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
    tasks: list[Any]  # their ids, which a ledger keeps as text; a task's code is its place here
    columns: dict[str, list[str]]  # per task, and only those that may be shown
    labels: list[str]
    question: str
    image: str | None
    max_error: float
    confidence: float
    audited: bool
    numbered: bool = False  # the tasks file has no ids, so its rows' numbers stand for them
    reader: int = 0  # the READER that read the tasks
    descriptions: dict[str, str] = field(default_factory=dict)  # of labels
    rows: list[Any] | None = None  # if identical rows share a task: every row's id
    row_tasks: list[int] | None = None  # and its task

    @classmethod
    def unpack(cls, data: bytes) -> "JobSpec":
        return cls(**json.loads(zlib.decompress(data)))

    def pack(self) -> bytes:
        return zlib.compress(json.dumps({part.name: getattr(self, part.name) for part in fields(self)}).encode(), 1)

    @property
    def target(self) -> Target:
        return Target(self.max_error, self.confidence)

    @cached_property
    def classes(self) -> Labels:
        return Labels(self.labels)

    @cached_property
    def ids(self) -> Ids:
        return Ids(self.rows or self.tasks, None if self.row_tasks is None else np.array(self.row_tasks, np.int32))

    def merged(self) -> "JobSpec":
        """The same job, in which rows that are shown alike are one task."""
        all_differ = any(len(set(values)) == len(values) for values in self.columns.values())  # a quicker test
        if all_differ or (row_tasks := merge_identical(zip(*self.columns.values(), strict=True))) is None:
            return self
        first = np.unique(row_tasks, return_index=True)[1].tolist()
        columns = {name: [values[row] for row in first] for name, values in self.columns.items()}
        tasks = [self.tasks[row] for row in first]
        return replace(self, tasks=tasks, columns=columns, rows=self.tasks, row_tasks=row_tasks.tolist())

    def row(self, task: int) -> dict[str, str]:
        return {name: values[task] for name, values in self.columns.items()}

    def records(self, tasks: list[int], ids: Sequence[Any]) -> list[dict[str, Any]]:
        """What a function is given: each task's id, and the columns that may be shown."""
        records = [{"task": ids[task]} for task in tasks]
        for name, values in self.columns.items():  # far quicker than row by row
            for record, task in zip(records, tasks, strict=True):
                record[name] = values[task]
        return records

    def ask(self, task: int) -> str:
        """What a person is shown."""
        return question.fill(self.question, self.row(task)) + self.legend

    @cached_property
    def legend(self) -> str:
        """What the labels mean, as lines to add to a question or an instruction."""
        lines = "".join(f"\n{label}: {meaning}" for label, meaning in self.descriptions.items())
        return lines and f"\n{lines}"

    def image_url(self, task: int, folder: Path) -> str | None:
        """The image for another service, which cannot read this folder."""
        image = self.image_source(task, folder)
        if isinstance(image, Path):
            return f"data:{mimetypes.guess_type(image)[0]};base64,{base64.b64encode(image.read_bytes()).decode()}"
        return image

    def image_source(self, task: int, folder: Path) -> str | Path | None:
        """The task's image: its URL, or a file that lies within the campaign's folder."""
        value = self.columns[self.image][task] if self.image else ""
        if not value or is_url(value):
            return value or None
        path = (folder / value).resolve()
        if not path.is_relative_to(folder.resolve()) or not path.is_file():
            raise InputError(f"The image {value!r} of the task {self.tasks[task]!r} is not a file within {folder}.")
        return path

    def check_same(self, other: "JobSpec") -> None:
        """Refuse a change that would void the promise. A new order of the tasks or labels is no change."""
        if self is other or self == other:
            return
        tasks = "tasks, or the order of the rows that gives their ids," if self.numbered else "tasks"
        changes = {
            "question": (self.question, self.image) != (other.question, other.image),
            "labels": (set(self.labels), self.descriptions) != (set(other.labels), other.descriptions),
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
        if len(theirs) == len(ours) + 1 and "total" in str(other.ids.rows[-1]).casefold():
            theirs.pop(other.ids.rows[-1], None)
        return ours.keys() == theirs.keys() and all(
            old == new or (new.startswith(("[", "{")) and _contents(old) == _contents(new))
            for task, row in ours.items()
            for old, new in zip(row, theirs[task], strict=True)
        )

    def _rows(self) -> dict[Any, tuple[str, ...]]:
        contents = list(zip(*self.columns.values(), strict=True))
        return {row: contents[task] for row, task in self.ids.id_to_code.items()}


def _contents(nested: str) -> str:
    """The letters and digits of a nested value, whichever way it is quoted and escaped."""
    return re.sub(r"\\[nrt]|\W|null|none|nan", "", nested.casefold())


def is_url(image: str) -> bool:
    """Any other image is a path within the campaign's folder."""
    return image.startswith(("http://", "https://"))
