"""The tasks file that campaign.toml names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from labelsure import tables
from labelsure.errors import InputError
from labelsure.job.spec import READER, JobSpec
from labelsure.live.config.settings import Config
from labelsure.policies import make_policy
from labelsure.tables import find_column

_OPTION_TO_KEY = {"--encoding": "`encoding` in campaign.toml", "--task-column": "`task_column` in campaign.toml"}


def settle_job_spec(folder: Path, config: Config, begun: JobSpec | None) -> tuple[JobSpec, list[str]]:
    """The terms to work by, and notes for the user. Once a campaign has begun, its own terms stand.

    Raises:
        InputError: If the folder's terms differ from those that the campaign began with.
    """
    try:
        tasks, columns = _read_tasks(folder, config)
    except InputError as error:
        if begun is None or begun.reader == READER:
            raise
        # An earlier release took some files that are now refused. The ledger has all that workers are shown.
        begun.check_same(_job_spec(config, begun.tasks, begun.columns))
        return begun, [f"Going on with the tasks as they were read when the campaign began. {error}"]
    job_spec = _job_spec(config, tasks.ids.to_list(), columns, numbered=tasks.numbered)
    if begun is not None:
        begun.check_same(job_spec)
    return begun or job_spec, tasks.notes


def task_options(config: Config) -> tables.ReadOptions:
    return tables.ReadOptions(task_column=config.task_column, encoding=config.encoding, shown_columns=config.columns)


def unshown_column(folder: Path, config: Config, job_spec: JobSpec, name: str) -> list[str] | None:
    """Any column of the tasks file, in the order of the job's tasks."""
    tasks = tables.read_tasks_to_show(
        folder / config.tasks, task_options(config), tables.WINDOWS_ENCODINGS
    )  # it is not shown
    if (column := find_column(tasks.frame, name)) is None:
        return None
    task_to_text = dict(zip(tasks.ids, column, strict=True))
    return [task_to_text.get(task, "") for task in job_spec.tasks]


def _read_tasks(folder: Path, config: Config) -> tuple[tables.Tasks, dict[str, list[str]]]:
    with reading_table():
        tasks = tables.read_tasks_to_show(folder / config.tasks, task_options(config))
    found = {name: find_column(tasks.frame, name) for name in config.columns}
    columns = {name: column.to_list() for name, column in found.items() if column is not None}
    if missing := [name for name in config.columns if name not in columns]:
        raise InputError(
            f"The question names {missing[0]!r}, but the columns of {config.tasks} are {tasks.frame.columns}. "
            "Name one of those, or write plain braces twice, like {{this}}."
        )
    if not any(map(any, columns.values())):
        raise InputError(f"{config.tasks} has nothing under {config.columns[0]!r}, so every task would look alike.")
    return tasks, columns


def _job_spec(config: Config, tasks: list[str], columns: dict[str, list[str]], *, numbered: bool = False) -> JobSpec:
    return JobSpec(
        tasks=tasks,
        columns=columns,
        labels=config.labels,
        question=config.question,
        image=config.image,
        max_error=config.target.max_error,
        confidence=config.target.confidence,
        audited=make_policy(config.policy).promises,
        numbered=numbered,
        reader=READER,
    )


@contextmanager
def reading_table(before: str = "", after: str = "") -> Iterator[None]:
    """Put a table's error in a campaign's terms."""
    try:
        yield
    except InputError as error:
        message = re.sub("|".join(_OPTION_TO_KEY), lambda option: _OPTION_TO_KEY[option[0]], str(error))
        no_options = " A campaign has no such option, so change the file itself." * (" --" in message)
        raise InputError(f"{before}{message}{no_options}{after}") from None
