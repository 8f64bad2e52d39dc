"""A program's tasks: a table, or a list of ids or texts."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

from labelsure.arrays import Ints
from labelsure.errors import InputError, reword_options
from labelsure.job.ids import Ids, merge_identical
from labelsure.job.replies import as_list
from labelsure.job.spec import JobSpec
from labelsure.live.config.describing import describe, shown_columns
from labelsure.live.config.settings import Config

_OPTION_TO_KEYWORD = {"--task-column": "task_column=", "--encoding": "encoding="}


class Rows(NamedTuple):
    ids: Ids  # as the user knows them
    job_spec: JobSpec
    table: Any  # for the result to add its columns to; None for a list
    is_list: bool

    @classmethod
    def read(cls, tasks: Any, config: Config, *, audited: bool, has_question: bool, as_text: bool) -> "Rows":
        """With `as_text`, a list's values are turned into text, for an LLM or a ledger."""
        tasks = tasks.collect() if hasattr(tasks, "collect") else tasks  # a LazyFrame
        if not (isinstance(tasks, str | PathLike) or hasattr(tasks, "columns")):
            tasks = as_list(tasks, "tasks")
            if not tasks:
                raise InputError("There are no tasks. Pass at least one.")
            if not isinstance(tasks[0], Mapping):
                return _from_list(tasks, config, audited=audited, named=not has_question, as_text=as_text)
        if not has_question:
            raise InputError(
                'A table of tasks needs question=, which names the columns to show, such as "Is this spam? {text}". '
                "Or pass a list, or one column, of ids or texts."
            )
        return _from_table(tasks, config, audited=audited)

    def in_order_of(self, begun: JobSpec) -> "Rows":
        """The same rows, in the codes of a campaign that began with them in some order."""
        begun.check_same(self.job_spec)
        return self._replace(ids=Ids(self.ids.rows, begun.ids.codes(self.job_spec.ids.rows)), job_spec=begun)

    def codes(self, tasks: list[Any]) -> Ints:
        """From what `inputs` gave, or from ids."""
        if not self.is_list:
            tasks = [task["task"] if isinstance(task, Mapping) else task for task in tasks]
        return self.ids.codes(tasks)

    @property
    def inputs(self) -> Callable[[list[int]], list[Any]]:
        """What a function is given for these tasks: a list's own values, or a table's rows as dicts."""
        names = self.ids.tasks
        if self.is_list:
            return lambda tasks: list(map(names.__getitem__, tasks))
        return lambda tasks: self.job_spec.records(tasks, names)


def _from_list(values: list[Hashable], config: Config, *, audited: bool, named: bool, as_text: bool) -> Rows:
    """If the values are `named` and distinct they are the job's ids too. Else its rows are numbered, from 0."""
    if len(config.columns) != 1:
        raise InputError(f"The question names {config.columns}, but a list has one value for each task. Pass a table.")
    try:
        ids = Ids(values, None if len(set(values)) == len(values) else merge_identical(values))
    except TypeError as error:
        raise InputError(f"Tasks must be ids or texts ({error}). Pass ids, and look them up in answer=.") from None
    shown: list[Any] = list(map(str, ids.tasks)) if as_text else ids.tasks
    if as_text and len(set(shown)) < len(shown):
        raise InputError("Two different tasks print alike, so nobody could tell them apart. Rename one.")
    numbered = not named or ids.row_tasks is not None
    own = Ids(list(map(str, range(len(values)))), ids.row_tasks) if numbered else Ids(shown)
    job_spec = describe(config, own.tasks, {config.columns[0]: shown}, audited=audited, numbered=numbered)
    if ids.row_tasks is not None:
        job_spec = replace(job_spec, rows=own.rows, row_tasks=ids.row_tasks.tolist())
    return Rows(ids, job_spec, None, is_list=True)


def _from_table(table: Any, config: Config, *, audited: bool) -> Rows:
    from labelsure import tables  # Polars, which a job without a table never needs
    from labelsure.live.config.tasks_file import task_options

    try:
        tasks = tables.read_tasks_to_show(table, task_options(config))
    except InputError as error:
        otherwise = "Python has no such option here, so change the table itself."
        raise InputError(reword_options(str(error), _OPTION_TO_KEYWORD, otherwise)) from None
    columns, in_file = shown_columns(config, tasks, "the table"), isinstance(table, str | PathLike)
    ids: list[Any] = list(range(len(tasks.ids))) if tasks.numbered and not in_file else tasks.typed_ids.to_list()
    job_spec = describe(config, list(map(str, ids)), columns, audited=audited, numbered=tasks.numbered)
    job_spec = job_spec if config.keeps_rows_apart else job_spec.merged()
    return Rows(Ids(ids, job_spec.ids.row_tasks), job_spec, tasks.frame if in_file else table, is_list=False)
