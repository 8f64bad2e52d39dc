"""A model's confidence in its label, from the log-probabilities of its tokens.

Texts are compared as bytes, since a token may hold only a part of a character.
"""

import json
import math
from typing import Any, NamedTuple

from labelsure.job.labels import Labels, spelling
from labelsure.workers.llm.label_text import mentions

_SPACES = str.maketrans("▁ĠĊ", "  \n")  # as some servers spell them in a token


class _Token(NamedTuple):
    text: bytes
    options: dict[bytes, float]  # the log-probabilities of itself and its alternatives


def read_confidence(choice: dict[str, Any], label: int, labels: Labels) -> float:
    """The label's share of the probability that the model gave to any label, or NaN if the server does not say."""
    try:
        tokens = _tokens(choice["logprobs"])
        data = b"".join(token.text for token in tokens)
        text = _decode(data)
        *_, (_, first, last) = (mention for mention in mentions(text, labels) if mention.code == label)
        start, stop = len(_encode(text[:first])), len(_encode(text[:last]))
        end = data[stop : stop + 1] or b"\n"
        names = [spelling(name) for name in labels.names]
        if "\\" in text[first:last]:
            names = [json.dumps(name, ensure_ascii="\\u" in text[first:last])[1:-1] for name in names]
        ended = [_encode(name) + end for name in names]
        confidence, place = 1.0, 0
        for token in tokens:
            if start < place + len(token.text) and place <= stop:
                confidence *= _share(token, data[start:place], max(0, start - place), ended, ended[label])
            place += len(token.text)
        return confidence if 0 <= confidence <= 1 else math.nan
    except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError):
        return math.nan


def _share(token: _Token, written: bytes, lead: int, names: list[bytes], chosen: bytes) -> float:
    """Of the alternatives to one token that lead on to some label, the share that leads on to the chosen one."""
    so_far = _fold(written)
    rivals = [name for name in names if name != chosen and name.startswith(so_far)]
    if not rivals:
        return 1
    if len(token.options) == 1:
        return math.exp(min(token.options[token.text], 0))
    own = other = 0.0
    for text, logprob in token.options.items():
        added = text if written else text.removeprefix(token.text[:lead]).lstrip(b" \n\"'*`")
        begun = _fold(written + added)
        if text == token.text or (added and chosen.startswith(begun[: len(chosen)])):
            own += math.exp(logprob)
        elif added and any(name.startswith(begun[: len(name)]) for name in rivals):
            other += math.exp(logprob)
    return own / (own + other)


def _tokens(logprobs: dict[str, Any]) -> list[_Token]:
    if entries := logprobs.get("content"):
        return [_token(entry, entry.get("top_logprobs") or []) for entry in entries]
    # The older form, in parallel lists.
    tops = logprobs.get("top_logprobs") or [{}] * len(logprobs["tokens"])
    return [
        _token({"token": text, "logprob": own}, [{"token": other, "logprob": its} for other, its in top.items()])
        for text, own, top in zip(logprobs["tokens"], logprobs["token_logprobs"], tops, strict=True)
    ]


def _token(entry: dict[str, Any], alternatives: list[dict[str, Any]]) -> _Token:
    return _Token(_bytes(entry), {_bytes(option): option["logprob"] for option in (*alternatives, entry)})


def _bytes(entry: dict[str, Any]) -> bytes:
    text = _decode(bytes(list(entry["bytes"]))) if entry.get("bytes") else entry["token"]
    return _encode(text.translate(_SPACES))


def _fold(data: bytes) -> bytes:
    return _encode(_decode(data).casefold())


def _decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
