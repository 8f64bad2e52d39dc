"""The errors that labelsure raises. Each message names the cause and the next step."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any


class LabelsureError(Exception):
    """The base of every error that labelsure raises on purpose."""


class InputError(LabelsureError, ValueError):
    """An argument, a file or an answer cannot be used. Nothing was changed."""


class PolicyError(LabelsureError):
    """A policy decided something that the engine does not allow."""


class RunError(LabelsureError):
    """A run stopped part-way. Pass `answers` to `label` to go on without buying them again."""

    def __init__(self, message: str, answers: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.answers = answers


def reword_options(message: str, option_to_name: Mapping[str, str], otherwise: str) -> str:
    """A message that names a command's options, for those who use no command. `otherwise` is added if any is left."""
    for option, name in option_to_name.items():
        message = message.replace(option, name)
    return f"{message} {otherwise}" if " --" in message else message


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional library into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs {error.name}, which is part of the '{extra}' extra. "
            f"In the labelsure folder, run: pip install '.[{extra}]'"
        ) from error
