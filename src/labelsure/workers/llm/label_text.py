"""Finding the label in a model's text, in whatever ordinary form it is written, and never in its reasoning."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from labelsure.job.labels import Labels

_THOUGHT = r"(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning|reflection|analysis|scratchpad)"
_THOUGHT_MARK = re.compile(
    rf"(?P<opens>[<\[◁]{_THOUGHT}[>\]▷]|<\|(?:begin_of_thought|start_thinking)\|>|<\|channel\|?>(?:analysis|thought))"
    rf"|[<\[◁]/{_THOUGHT}[>\]▷]|<\|(?:end_of_thought|end_thinking)\|>|<\|channel\|>final|<channel\|>|assistantfinal",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"<\|\w{1,30}\|>|</s>|<eos>|<end_of_turn>|```(?:json|text|yaml)?", re.IGNORECASE)
_DECORATION = " \t\r\n\"'`*_.,!#[](){}\u201c\u201d\u2018\u2019\u3002"

_KEY = r"(?:answer|category|class|classification|label)"
_VALUE = r"""\s*:\s*(?:\[\s*(?=[^,\]]{1,500}]))?("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\\"[^"]*"|[-\w.]+)"""
# The first of these that is found at all decides.
_FIELDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf'"label"{_VALUE}',
        rf"""(?:["']label\\?["']|\{{\s*label){_VALUE}""",
        rf"""["'](?:\w{{1,20}}_)?{_KEY}s?["']{_VALUE}""",
        rf"""\A\s*+\{{\s*["']\w+["']{_VALUE}\s*}}\s*\Z""",
        rf"<{_KEY}>([^<]*)</{_KEY}>",
        r"\\boxed\{(?:\\text\{)?([^{}]*)}",
    )
]
_STATEMENT = re.compile(rf"\b{_KEY}[*_ ]{{0,4}}(?:[:=\uff1a]| is\b:?)[*\s]*([^\n]+)", re.IGNORECASE)
_LINE = re.compile(r"(\S[^\n]*)")


class Mention(NamedTuple):
    code: int | None  # None if it is not a label
    start: int
    stop: int


def read_label(text: str, labels: Labels, *, cut_off: bool = False) -> int | None:
    """The one label that the text gives, if it plainly gives one."""
    found = mentions(text, labels)
    if len({mention.code for mention in found}) != 1 or (cut_off and not _is_final(_visible(text), found[0])):
        return None
    return found[0].code


def mentions(text: str, labels: Labels) -> list[Mention]:
    """The places where the text gives its answer."""
    if (whole := _mention(text, 0, len(text), labels)).code is not None:
        return [whole]
    text = _visible(text)
    for field in _FIELDS:
        if found := [mention for mention in _find(field, text, labels) if text[mention.start - 1 :][:5] != '"..."']:
            return found
    lines = list(_find(_LINE, text, labels))
    found = [mention for mention in (*_find(_STATEMENT, text, labels), *lines) if mention.code is not None]
    # In prose, a label counts only if it opens or closes the reply.
    return found if any(it.start < lines[0].stop or it.start >= lines[-1].start for it in found) else []


def _visible(text: str) -> str:
    """The text with spaces in place of its reasoning and markup, so that every position stays as it was."""
    with suppress(ValueError, RecursionError):
        json.loads(text)
        return text  # any mark in it is part of a value
    parts, place, thinking = [], 0, False
    for mark in _THOUGHT_MARK.finditer(text):
        shown = text[place : mark.start()] if mark["opens"] and not thinking else ""
        parts.append(shown.ljust(mark.end() - place))
        place, thinking = mark.end(), bool(mark["opens"])
    return _MARKUP.sub(lambda mark: " " * len(mark[0]), "".join(parts) + ("" if thinking else text[place:]))


def _find(pattern: re.Pattern[str], text: str, labels: Labels) -> Iterator[Mention]:
    return (_mention(text, *match.span(1), labels) for match in pattern.finditer(text))


def _mention(text: str, start: int, stop: int, labels: Labels) -> Mention:
    """Read a value with as little taken off its ends as will make it a label."""
    value = text[start:stop]
    if value.startswith('"'):
        with suppress(ValueError):
            return Mention(labels.code(json.loads(value)), start + 1, start + len(value.rstrip()) - 1)
    for extra in (None, " \t\r\n\"'`*\\", _DECORATION):
        if (code := labels.code(bare := value.strip(extra).replace("\\'", "'"))) is not None:
            start += len(value) - len(value.lstrip(extra))
            return Mention(code, start, start + len(bare))
    return Mention(None, start, stop)


def _is_final(text: str, mention: Mention) -> bool:
    """In a reply that was cut off, only a whole value in JSON that opens the reply is more than a draft."""
    opens = re.fullmatch(r'\s*+\{\s*"label"\s*:\s*"', text[: mention.start], re.IGNORECASE)
    return bool(opens and re.match(r'"\s*+(,|}?\s*\Z)', text[mention.stop :]))
