"""A question or a prompt: text in which `{column}` stands for a task's value."""

import re
from collections.abc import Mapping

# Anything else in braces, such as an example of JSON, is plain text.
_PLACE = re.compile(r"\{\{|\}\}|\{(\w(?:[\w .-]|[^\0-\x7f])*)\}")


def columns(question: str) -> list[str]:
    return [name for name in dict.fromkeys(_PLACE.findall(question)) if name]


def fill(question: str, row: Mapping[str, str]) -> str:
    return _PLACE.sub(lambda place: row[place[1]] if place[1] else place[0][0], question)
