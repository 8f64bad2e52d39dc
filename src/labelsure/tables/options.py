"""How to read a table, where the table itself does not say."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from labelsure.errors import InputError

Source: TypeAlias = Any  # a path, "-" for standard input, a pandas or Polars frame, or a list of dicts


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """One set serves all the tables of a job: truth and prices need not have the columns named for the answers."""

    task_column: str | None = None
    worker_column: str | None = None
    label_column: str | None = None
    confidence_column: str | None = None
    truth_column: str | None = None
    price_column: str | None = None
    ignore_columns: Sequence[str] = ()
    shown_columns: Sequence[str] = ()  # those that a question names, which mark the header of a tasks table
    wide: bool = False  # every column but the task's is a worker
    labels: Sequence[Hashable] = ()  # the classes; any other label is refused
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        for field, value in vars(self).items():  # pandas allows any name, such as 0, but a table's names are text
            if field.endswith("_column") and value is not None:
                object.__setattr__(self, field, str(value))
            elif field.endswith("_columns"):
                object.__setattr__(self, field, tuple(map(str, value)))

    def column(self, role: str) -> str | None:
        return getattr(self, f"{role}_column", None)


DEFAULTS = ReadOptions()
