"""The parts of a chat completion: its text, why it ended, and the tokens used."""

import json
import re
from contextlib import suppress
from typing import Any

_CUT_OFF = re.compile(r"length|max_(output_)?tokens|context_window")
_FILTERED = re.compile(r"filter|safety|prohibited|blocklist|recitation|spii|refusal|sensitive|guardrail|moderat")
_FILTERED_PROMPT = re.compile(r'"filtered": true|"block_?reason": "', re.IGNORECASE)
_DECLINES = re.compile(
    r"\bI(?: can\W?t| can ?not| won\Wt| will not|(?:\Wm| am) (?:unable|not able) to) "
    r"(?:help|assist|comply|fulfil|engage|do that|provide (?:help|assistance))"
    r"(?! (?:you )?(?:but|decide|choose))|\bI (?:must|have to) (?:decline|refuse)|\bI refuse\b",
    re.IGNORECASE,
)
_ONLY_A_LABEL = re.compile(r'\s*\{\s*"label"\s*:\s*"[^"]*"\s*}\s*')


class Completion:
    """Any JSON can be given. What is missing, or of another shape, reads as empty."""

    def __init__(self, text: str) -> None:
        self._body: dict[str, Any] = {}
        with suppress(ValueError, RecursionError):
            self._body = _first(json.loads(text))
        self.choice = _first(self._body.get("choices"))
        self._message = _first(self.choice.get("message"))
        self._ending = f"{self.choice.get('finish_reason')} {self.choice.get('native_finish_reason')}".casefold()

    @property
    def error_status(self) -> int | None:
        """For an error inside the body: its HTTP status, or 0 if it gives none."""
        error = self._body.get("error") or self.choice.get("error")
        if not error and self.choice.get("finish_reason") != "error":
            return None
        code = str(_first(error).get("code"))
        return int(code) if re.fullmatch(r"[45]\d\d", code) else 0

    @property
    def is_chat(self) -> bool:
        return "choices" in self._body or "usage" in self._body

    @property
    def has_message(self) -> bool:
        return bool(self._message or self.text)

    @property
    def text(self) -> str:
        message = self._message
        calls = [_first(_first(message.get("tool_calls")).get("function")), _first(message.get("function_call"))]
        parts = [message.get("content"), *(call.get("arguments") for call in calls), self.choice.get("text")]
        if text := "\n".join(filter(None, map(_text_of, parts))).strip():
            return text
        # Some servers hold the reasoning to the schema, and leave the content empty.
        thought = _text_of(message.get("reasoning_content") or message.get("reasoning"))
        return thought if not self.cut_off and _ONLY_A_LABEL.fullmatch(thought) else ""

    @property
    def cut_off(self) -> bool:
        return bool(_CUT_OFF.search(self._ending))

    @property
    def refusal(self) -> str | None:
        """The words with which the model or a filter refuses, where the reply marks them as such."""
        content = self._message.get("content")
        for part in (self._message, *(content if isinstance(content, list) else ())):
            if words := _first(part).get("refusal"):
                return str(words)
        if _FILTERED.search(self._ending) or (not self.text and _FILTERED_PROMPT.search(json.dumps(self._body))):
            return "filtered"
        return None

    @property
    def declines(self) -> bool:
        """Whether the text opens by refusing, as a model does on a server that marks no refusals."""
        text = self.text.rpartition("</think>")[2].lstrip()
        return not (self.cut_off or text.startswith(("<", "["))) and bool(_DECLINES.search(text[:200]))

    @property
    def usage(self) -> tuple[float, float] | None:
        """Tokens read and written. Some servers count reasoning apart, or only in the total."""
        usage = _first(self._body.get("usage"))
        read, total = _count(usage, "prompt_tokens", "input_tokens"), _count(usage, "total_tokens")
        written = _count(usage, "completion_tokens", "output_tokens")
        thought = _count(_first(usage.get("completion_tokens_details")) | usage, "reasoning_tokens") or 0
        if read is None or (written is None and total is None):
            return None
        written = max((written or 0) + (thought if thought > (written or 0) else 0), (total or 0) - read)
        return (read, written) if read or written else None


def _first(value: object) -> dict[str, Any]:
    """An object, or the first of a list of them."""
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def _text_of(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text_of(part) for part in content if not isinstance(part, list))
    if isinstance(content, dict) and ("type" in content or "text" in content):
        spoken = content.get("type", "text") in ("text", "output_text") and not content.get("thought")
        return text if spoken and isinstance(text := content.get("text"), str) else ""
    if isinstance(content, str | None):
        return content or ""
    return json.dumps(content, ensure_ascii=False)


def _count(fields: dict[str, Any], *names: str) -> float | None:
    for name in names:
        with suppress(LookupError, ValueError):
            if (count := float(str(fields[name]))) >= 0:
                return count
    return None
