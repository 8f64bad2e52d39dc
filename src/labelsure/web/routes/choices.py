"""How a page offers the labels: as buttons with keys, or by a search when there are many."""

import re
from collections import Counter
from collections.abc import Container, Sequence

from labelsure.job.labels import spelling

MOST_BUTTONS = 30
_NUMBER = re.compile(r"(?<![\w-])[-+\u2212]?\d[\d.,]*")


def label_keys(labels: Sequence[str]) -> dict[str, str]:
    """The keys 1 to 9 in order. Where labels hold numbers, a digit can only mean the label with just that number."""
    numbers = {label: found[0].rstrip(".,") for label in labels if (found := _NUMBER.search(label))}
    if not numbers:
        return dict(zip(labels, "123456789", strict=False))
    starts = Counter(number.lstrip("-+\u2212")[0] for number in numbers.values())
    return {label: number for label, number in numbers.items() if starts[number] == 1}


def command_key(letter: str, labels: Container[str]) -> str | None:
    """The key for a command such as Skip, unless someone would press it for a label."""
    return None if letter in labels or letter.lower() in labels else letter


def matching(typed: str, labels: Sequence[str]) -> list[str]:
    """The labels that hold every typed word, with those that start so first."""
    start = spelling(typed)
    found = [label for label in labels if all(word in spelling(label) for word in start.split())]
    return sorted(found, key=lambda label: not spelling(label).startswith(start))[:MOST_BUTTONS]
