"""The one description of a job, from its settings and its rows."""

from typing import TYPE_CHECKING, Any

from labelsure.errors import InputError
from labelsure.job.spec import READER, JobSpec
from labelsure.live.config.settings import Config

if TYPE_CHECKING:
    from labelsure.tables import Tasks


def describe(
    config: Config, ids: list[Any], columns: dict[str, list[str]], *, audited: bool, numbered: bool
) -> JobSpec:
    """Each row is a task of its own, until the description is `merged`."""
    return JobSpec(
        tasks=ids,
        columns=columns,
        labels=list(config.labels),
        descriptions=config.labels if isinstance(config.labels, dict) else {},
        question=config.question,
        image=config.image,
        max_error=config.target.max_error,
        confidence=config.target.confidence,
        audited=audited,
        numbered=numbered,
        reader=READER,
    )


def shown_columns(config: Config, tasks: "Tasks", name: str) -> dict[str, list[str]]:
    """The columns that workers may see, from the table of that name."""
    from labelsure.tables import find_column  # Polars, which a job without a table never needs

    found = {column: find_column(tasks.frame, column) for column in config.columns}
    columns = {column: values.to_list() for column, values in found.items() if values is not None}
    if missing := [column for column in config.columns if column not in columns]:
        raise InputError(
            f"The question names {missing[0]!r}, but the columns of {name} are {tasks.frame.columns}. "
            "Name one of those, or write plain braces twice, like {{this}}."
        )
    if not any(map(any, columns.values())):
        raise InputError(f"{name} has nothing under {config.columns[0]!r}, so every task would look alike.")
    return columns
