"""An LLM behind any OpenAI-compatible chat endpoint."""

import random
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any

import httpx

from labelsure.codes import SKIPPED
from labelsure.errors import RunError
from labelsure.live import prices
from labelsure.live.prompt import Prompt
from labelsure.live.specs import Llm
from labelsure.live.terms import Terms
from labelsure.live.workers import completion
from labelsure.live.workers.base import Machine, Reply, UnreachableError
from labelsure.live.workers.http import quoted, read_key

_LONGEST_WAIT = 300  # seconds; an endpoint that asks for more is set aside
_NO_MONEY = re.compile(r"insufficient[_ ](quota|credits|balance|funds)|credit balance")
_TASK_REFUSED = re.compile(r"context[_ ](length|size|window)|prompt is too long|content_(filter|policy)")
# What a server may refuse and we can do without, by the words that it would use.
_OPTIONAL = {
    "logprobs": re.compile(r"log.?prob"),
    "temperature": re.compile(r"temperature"),
    "max_tokens": re.compile(r"max_completion_tokens"),
    "response_format": re.compile(r"response_format|json_schema"),
}


class LlmWorker(Machine):
    def __init__(self, spec: Llm, folder: Path, terms: Terms) -> None:
        self._spec, self._folder, self._terms, self._prompt = spec, folder, terms, Prompt(spec, terms)
        self.concurrency = spec.concurrency
        self._key = read_key(spec.api_key_env, spec.name)
        self._url = spec.base_url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._tls = httpx.create_ssl_context()
        self._idle: list[httpx.Client] = []  # one for each call in flight: a shared pool slows down as it grows
        self._dropped: frozenset[str] = frozenset()
        self._not_before = 0.0

    def answer(self, tasks: list[int], stopping: threading.Event) -> Iterator[Reply]:
        [task] = tasks
        attempt, dropped, pause = 0, self._dropped, 0.0
        while not stopping.wait(max(pause, self._time_to_wait())):
            status, body, text = self._post(self._request(task, dropped))
            if status == 200:
                self._dropped |= dropped
                yield self._read(body)
                return
            words, pause = text.casefold(), 0
            if status == 413 or (status in (400, 422) and _TASK_REFUSED.search(words)):
                yield Reply(SKIPPED, cost=0)
                return
            self._stop_if_broke(status, text)
            if optional := _refused_parameter(status, words, dropped):
                dropped |= {optional}
                continue
            self._stop_if_hopeless(status, text)
            attempt += 1
            if attempt > self._spec.retries:
                cause = f"status {status}, " if status else ""
                raise UnreachableError(f"{self._url} gives no answer ({cause}{quoted(text, self._key)})")
            pause = min(30, 0.25 * 2**attempt) * random.uniform(0.5, 1)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _time_to_wait(self) -> float:
        if (seconds := self._not_before - time.monotonic()) > _LONGEST_WAIT:
            raise UnreachableError(f"{self._url} asks us to wait {seconds / 60:,.0f} minutes")
        return seconds

    def _request(self, task: int, dropped: frozenset[str]) -> dict[str, Any]:
        content: Any = self._prompt.text(task)
        if image := self._terms.image_url(task, self._folder):
            content = [{"type": "text", "text": content}, {"type": "image_url", "image_url": {"url": image}}]
        optional = {"temperature": 0, "response_format": self._prompt.format, "logprobs": True}
        return {
            "model": self._spec.model,
            "messages": [{"role": "system", "content": self._prompt.instruction}, {"role": "user", "content": content}],
            "max_completion_tokens" if "max_tokens" in dropped else "max_tokens": self._spec.max_tokens,
            **{name: value for name, value in optional.items() if name not in dropped},
            **({} if "logprobs" in dropped else {"top_logprobs": 5}),
            **self._spec.options,
        }

    def _post(self, request: dict[str, Any]) -> tuple[int, Any, str]:
        """The status, the body, and the text of any error. The status is 200 only for a completion, and 0 for none."""
        try:
            client = self._idle.pop()
        except IndexError:
            headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
            client = httpx.Client(headers=headers, timeout=self._spec.timeout_seconds, verify=self._tls)
        try:
            response = client.post(self._url, json=request)
        except httpx.RequestError as error:
            return 0, None, f"{type(error).__name__}: {error}"
        finally:
            self._idle.append(client)
        self._not_before = max(self._not_before, time.monotonic() + _retry_after(response))
        if response.status_code != 200:
            return response.status_code, None, response.text
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            body = response.json()
            if error_inside := body.get("error") or body["choices"][0].get("error"):
                return int(error_inside["code"]) if int(error_inside["code"]) >= 400 else 0, None, response.text
            if isinstance(body["choices"][0]["message"], dict) and body["choices"][0].get("finish_reason") != "error":
                return 200, body, ""
        return 0, None, response.text

    def _read(self, body: dict[str, Any]) -> Reply:
        choice, labels, usage = body["choices"][0], self._terms.classes, completion.read_usage(body)
        cost = prices.of_tokens(self._spec, *usage) if usage and self._spec.price is None else None
        if (label := completion.read_label(choice, labels)) == SKIPPED:
            return Reply(SKIPPED, cost=cost)
        return Reply(label, completion.read_confidence(choice, label, labels), cost)

    def _stop_if_broke(self, status: int, text: str) -> None:
        if status == 402 or _NO_MONEY.search(text.casefold()):
            raise self._refusal(text, "its account is empty", "Add credit")

    def _stop_if_hopeless(self, status: int, text: str) -> None:
        if status in (401, 403):
            variable = self._spec.api_key_env or "a variable named by api_key_env"
            raise self._refusal(text, "its key was refused", f"Put a valid key in {variable}")
        if 300 <= status < 500 and status not in (408, 409, 425, 429):
            raise self._refusal(text, f"{self._url} gave status {status}", "Check its base_url, model and options")

    def _refusal(self, text: str, cause: str, remedy: str) -> RunError:
        return RunError(
            f"{self._spec.name!r} cannot work: {cause} ({quoted(text, self._key)}). {remedy}, and run again."
        )


def _refused_parameter(status: int, words: str, dropped: frozenset[str]) -> str | None:
    if status not in (400, 403, 422, 500, 501):
        return None
    named = [name for name, pattern in _OPTIONAL.items() if pattern.search(words)]
    # Some servers do not say what they dislike, and most often it is the log-probabilities.
    return next((name for name in named + ["logprobs"] * (status in (400, 422)) if name not in dropped), None)


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "")
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    with suppress(ValueError):
        return float(parsedate_to_datetime(value).timestamp() - time.time())
    return 0
