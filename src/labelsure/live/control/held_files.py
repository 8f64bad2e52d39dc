"""The files of answers already held that campaign.toml names."""

from pathlib import Path

import polars as pl

from labelsure import tables
from labelsure.errors import InputError
from labelsure.job.names import tidy_name
from labelsure.job.spec import JobSpec
from labelsure.live.config.settings import Config, HeldFile
from labelsure.live.config.tasks_file import reading_table, task_options
from labelsure.live.control import carrying
from labelsure.live.control.held import HeldAnswers
from labelsure.tables import plain


def read_held_file(folder: Path, config: Config, held: HeldFile, job_spec: JobSpec) -> HeldAnswers:
    source = folder / held.file
    options = tables.ReadOptions(labels=job_spec.labels, encoding=held.encoding, task_column=held.task_column)
    hint = ' If it has one label for each task and no worker column, add worker = "a name".' * (not held.worker)
    with reading_table(f"The held file {held.file} cannot be used. ", hint):
        if held.worker:
            named = _labelled_tasks(source, options, folder, config).with_columns(worker=pl.lit(held.worker))
            answers = tables.read_answers(named, tables.ReadOptions(labels=job_spec.labels))
        else:
            answers = tables.read_answers(source, options)
    with reading_table(f"The held file {held.file} does not fit the tasks. "):
        answers = tables.read_held(answers, job_spec.ids.rows, job_spec.classes)
    experts, workers = {config.expert.name, *config.team}, list(map(tidy_name, answers.workers))
    if held.expert and experts.isdisjoint(workers):
        raise InputError(
            f"{held.file} is declared to hold the expert's labels, but none is under their name. "
            f'If all of them are, add worker = "{config.expert.name}".'
        )
    names = [name if name not in experts else None if held.expert else f"{name} (held)" for name in workers]
    undeclared = [] if held.expert else [place for place, name in enumerate(workers) if name in experts]
    marks = _fingerprints(source, options) if undeclared else set()
    tasks = answers.task if job_spec.ids.row_tasks is None else job_spec.ids.row_tasks[answers.task]
    columns = tasks, answers.worker, answers.label, answers.confidence
    return HeldAnswers(*columns, names, answers.notes, undeclared, marks, held.file).without_blanks()


def _labelled_tasks(source: Path, options: tables.ReadOptions, folder: Path, config: Config) -> pl.DataFrame:
    """The tasks file itself is read as it was for the tasks, so that its labels get the same ids or row numbers."""
    if config.tasks is None or source.resolve() != (folder / config.tasks).resolve():
        return tables.read_tasks(source, options)
    tasks = tables.read_tasks_to_show(source, task_options(config), tables.WINDOWS_ENCODINGS)
    return tasks.frame.drop(name for name in tasks.frame.columns if plain(name) == "task").with_columns(task=tasks.ids)


def _fingerprints(source: Path, options: tables.ReadOptions) -> set[str]:
    table = tables.read_table(source, options)
    return {mark for column in table.named(carrying.COLUMN) for mark in table.frame[column]}
