"""Reading a chat completion: its label, the model's confidence in it, and the tokens used."""

import json
import math
import re
from typing import Any

from labelsure.codes import SKIPPED
from labelsure.labels import Labels, spelling

_FIELD = re.compile(r'"label"\s*:\s*("(?:[^"\\]|\\.)*"|[-\d.]+)')


def read_label(choice: dict[str, Any], labels: Labels) -> int:
    """SKIPPED for a refusal, and for anything that is not plainly one label."""
    content = choice["message"].get("content")
    if not isinstance(content, str) or choice["message"].get("refusal"):
        return SKIPPED
    answer = content.rpartition("</think>")[2]
    try:
        named = {labels.code(json.loads(value)) for value in _FIELD.findall(answer)}
    except ValueError:
        return SKIPPED
    if not named and choice.get("finish_reason") != "length":  # a server that ignores the schema
        named = {labels.code(answer), labels.code(answer.strip().strip("\"'`*."))} - {None}
    code = named.pop() if len(named) == 1 else None
    return SKIPPED if code is None else code


def read_confidence(choice: dict[str, Any], label: int, labels: Labels) -> float:
    """The label's share of the probability that the model gave to any label, or NaN if the server does not say."""
    try:
        tokens = choice["logprobs"]["content"]
        *_, field = _FIELD.finditer("".join(token["token"] for token in tokens))
        start, stop = field.start(1) + 1, field.end(1)
        names = [spelling(name) + '"' for name in labels.names]
        confidence, place = 1.0, 0
        for token in tokens:
            if start < place + len(token["token"]) and place < stop:
                confidence *= _share(token, field.string[start:place], max(0, start - place), names, names[label])
            place += len(token["token"])
        return confidence
    except (LookupError, TypeError, ValueError, ArithmeticError):
        return math.nan


def _share(token: dict[str, Any], written: str, lead: int, names: list[str], chosen: str) -> float:
    """Of the alternatives to one token that lead on to some label, the share that leads on to the chosen one."""
    rivals = [name for name in names if name != chosen and name.startswith(written.casefold())]
    if not rivals:
        return 1
    options = {option["token"]: option["logprob"] for option in (*token["top_logprobs"], token)}
    if len(options) == 1:
        return math.exp(min(0, token["logprob"]))
    own = other = 0.0
    for text, logprob in options.items():
        begun = (written + text[lead:]).casefold()
        if text == token["token"] or (text[lead:] and chosen.startswith(begun[: len(chosen)])):
            own += math.exp(logprob)
        elif text[lead:] and any(name.startswith(begun[: len(name)]) for name in rivals):
            other += math.exp(logprob)
    return own / (own + other)


def read_usage(body: dict[str, Any]) -> tuple[int, int] | None:
    """Tokens read and written. Some servers count reasoning only in the total."""
    try:
        usage = body["usage"]
        read, written = int(usage["prompt_tokens"]), int(usage["completion_tokens"])
        return (read, max(written, int(usage.get("total_tokens") or 0) - read)) if read > 0 <= written else None
    except (LookupError, TypeError, ValueError, ArithmeticError):
        return None
