"""The options that every command with a table to read shares."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

_TEXT, _TEXTS = str | None, list[str] | None

# A field of ReadOptions: its flag, type, placeholder and help.
_OPTIONS: dict[str, tuple[str, Any, str | None, str]] = {
    "task_column": ("--task-column", _TEXT, "NAME", "The column of task ids, if its name is not a usual one."),
    "worker_column": ("--worker-column", _TEXT, "NAME", "The column of workers."),
    "label_column": ("--label-column", _TEXT, "NAME", "The column of labels."),
    "confidence_column": ("--confidence-column", _TEXT, "NAME", "The column of confidences."),
    "truth_column": ("--truth-column", _TEXT, "NAME", "The column of true labels."),
    "price_column": ("--price-column", _TEXT, "NAME", "The column of prices."),
    "ignore_columns": ("--ignore-column", _TEXTS, "NAME", "A column to leave out. Repeat for more."),
    "wide": ("--wide", bool | None, None, "Every column of the answers but the task's is a worker."),
    "labels": ("--label", _TEXTS, "TEXT", "A class. Repeat for each; any other label is then refused."),
    "decimal": ("--decimal", _TEXT, "MARK", "The decimal mark, '.' or ',', for numbers such as 1,250."),
    "encoding": ("--encoding", _TEXT, "NAME", "The encoding of text files, such as cp1251."),
    "sheet": ("--sheet", _TEXT, "NAME", "The sheet to read in a workbook."),
}


def reads_tables(*, without: tuple[str, ...] = ()) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options, but for those in `without`. It gets them as its parameter `options: Any`."""
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind, typer.Option(flag, metavar=placeholder, help=text)],
        )
        for name, (flag, kind, placeholder, text) in _OPTIONS.items()
        if name not in without
    ]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            from labelsure.tables import ReadOptions

            given = {option.name: value for option in added if (value := arguments.pop(option.name))}
            command(**arguments, options=ReadOptions(**given))

        own = inspect.signature(command, eval_str=True).parameters.values()
        parameters = [parameter for parameter in own if parameter.name != "options"] + added
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
