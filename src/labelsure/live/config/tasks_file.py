"""The tasks file that campaign.toml names."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from labelsure import tables
from labelsure.arrays import Ints
from labelsure.errors import InputError, reword_options
from labelsure.job.ids import Ids
from labelsure.job.spec import READER, JobSpec
from labelsure.live.config.describing import describe, shown_columns
from labelsure.live.config.folder import CONFIG
from labelsure.live.config.settings import Config
from labelsure.policies import make_policy

_OPTION_TO_KEY = {"--encoding": "`encoding` in campaign.toml", "--task-column": "`task_column` in campaign.toml"}


def settle_job_spec(folder: Path, config: Config, begun: JobSpec | None) -> tuple[JobSpec, list[str]]:
    """The job to work on, and notes for the user. Once a campaign has begun, its own job stands.

    Raises:
        InputError: If the folder's job differs from the one that the campaign began with.
    """
    audited = make_policy(config.policy).promises
    if config.tasks is None:
        if begun is None:
            raise InputError(f"{folder / CONFIG} needs mending:\n  tasks: this key is required")
        return _as_begun(config, begun, audited=audited), []
    try:
        with reading_table():
            tasks = tables.read_tasks_to_show(folder / config.tasks, task_options(config))
        columns = shown_columns(config, tasks, config.tasks)
    except InputError as error:
        if begun is None or begun.reader == READER:
            raise
        # An earlier release took some files that are now refused. The ledger has all that workers are shown.
        note = f"Going on with the tasks as they were read when the campaign began. {error}"
        return _as_begun(config, begun, audited=audited), [note]
    job_spec = describe(config, tasks.ids.to_list(), columns, audited=audited, numbered=tasks.numbered)
    if begun is not None:
        begun.check_same(job_spec)
        return begun, tasks.notes
    # A function is also given the id, and an expert who answers by that may tell identical rows apart.
    merging = not config.keeps_rows_apart and (config.merge_duplicates or config.expert.kind != "function")
    job_spec = job_spec.merged() if merging else job_spec
    repeats = len(job_spec.ids.rows) - len(job_spec.tasks)
    note = f"{config.tasks}: {tables.count(repeats, 'row')} will share the label of an identical one, and cost nothing."
    return job_spec, tasks.notes + [note] * bool(repeats)


def task_options(config: Config) -> tables.ReadOptions:
    return tables.ReadOptions(task_column=config.task_column, encoding=config.encoding, shown_columns=config.columns)


def read_rows(folder: Path, config: Config, job_spec: JobSpec) -> pl.DataFrame:
    """All the user's columns as text, in the order of the job's rows. For a program's tasks, those that were shown."""
    if config.tasks is None:
        shown = pl.DataFrame(job_spec.columns)
        return shown[job_spec.ids.per_row(np.arange(len(shown)))]
    frame, places = locate_rows(folder, config, job_spec)
    return frame[places]


def locate_rows(folder: Path, config: Config, job_spec: JobSpec) -> tuple[pl.DataFrame, Ints]:
    """The tasks file as it is now, and where each of the job's rows is in it."""
    with reading_table():
        tasks = tables.read_tasks_to_show(folder / str(config.tasks), task_options(config), tables.WINDOWS_ENCODINGS)
    places = Ids(tasks.ids.to_list()).codes(job_spec.ids.rows)
    if places.min() < 0:
        raise InputError(
            f"{config.tasks} no longer has the task {job_spec.ids.rows[int(places.argmin())]!r}. Put it back."
        )
    return tasks.frame, places


def _as_begun(config: Config, begun: JobSpec, *, audited: bool) -> JobSpec:
    described = describe(config, begun.tasks, begun.columns, audited=audited, numbered=begun.numbered)
    begun.check_same(replace(described, rows=begun.rows, row_tasks=begun.row_tasks))
    return begun


@contextmanager
def reading_table(before: str = "", after: str = "") -> Iterator[None]:
    """Put a table's error in the words of campaign.toml."""
    try:
        yield
    except InputError as error:
        message = reword_options(
            str(error), _OPTION_TO_KEY, "A campaign has no such option, so change the file itself."
        )
        raise InputError(f"{before}{message}{after}") from None
