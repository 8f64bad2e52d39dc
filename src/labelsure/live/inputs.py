"""The tasks file that campaign.toml names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from labelsure import tables
from labelsure.errors import InputError
from labelsure.live.columns import find_column
from labelsure.live.config import Config
from labelsure.live.terms import Terms
from labelsure.policies import make_policy


def read_terms(folder: Path, config: Config) -> Terms:
    with reading_table():
        frame = tables.read_tasks(folder / config.tasks)
    columns = {name: column.to_list() for name in config.columns if (column := find_column(frame, name)) is not None}
    if missing := [name for name in config.columns if name not in columns]:
        raise InputError(
            f"The question names {missing[0]!r}, but the columns of {config.tasks} are {frame.columns}. "
            "Name one of those, or write plain braces twice, like {{this}}."
        )
    if not any(map(any, columns.values())):
        raise InputError(f"{config.tasks} has nothing under {config.columns[0]!r}, so every task would look alike.")
    return Terms(
        tasks=frame["task"].to_list(),
        columns=columns,
        labels=config.labels,
        question=config.question,
        image=config.image,
        max_error=config.target.max_error,
        confidence=config.target.confidence,
        audited=make_policy(config.policy).promises,
    )


@contextmanager
def reading_table(before: str = "", after: str = "") -> Iterator[None]:
    """Put a table's error in a campaign's terms."""
    try:
        yield
    except InputError as error:
        no_options = " A campaign has no such option, so change the file itself." * (" --" in str(error))
        raise InputError(f"{before}{error}{no_options}{after}") from None
