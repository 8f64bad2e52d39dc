"""An LLM behind any OpenAI-compatible chat endpoint."""

import threading
from collections.abc import Iterator
from typing import Any

import httpx

from labelsure.codes import OPEN
from labelsure.errors import InputError, RunError
from labelsure.job import money
from labelsure.workers.base import Connector, Context, Failure, Problem, Reply, UnreachableError
from labelsure.workers.http import quoted, read_key
from labelsure.workers.llm.completion import Completion
from labelsure.workers.llm.confidence import read_confidence
from labelsure.workers.llm.connection import Connection, LostError, NotConnectedError, Response
from labelsure.workers.llm.label_text import read_label
from labelsure.workers.llm.pacing import Pacing
from labelsure.workers.llm.parameters import Parameters, to_drop
from labelsure.workers.llm.prompt import REMINDER, Prompt
from labelsure.workers.llm.rejection import Rejection
from labelsure.workers.specs import Llm

_REPLY_BYTES, _BYTES_PER_TOKEN, _MOST_BYTES = 4 << 20, 2 << 10, 64 << 20  # log-probabilities make a token long
_ABSURD_TOKENS = 1_000_000  # beyond what a call allowed
_CHECK_SETTINGS = "Check its base_url, model and options"


class LlmConnector(Connector):
    """A call ends at the first attempt that may be billed, so that the budget is asked before each further one."""

    def __init__(self, spec: Llm, context: Context) -> None:
        job_spec, folder = context.job_spec, context.folder
        if unknown := [task for task in spec.skip_tasks if task not in job_spec.ids.id_to_code]:
            raise InputError(f"skip_tasks of {spec.name!r} lists {unknown[0]!r}, which is no task's id. Correct it.")
        self._spec, self._folder, self._job_spec, self._prompt = spec, folder, job_spec, Prompt(spec, job_spec)
        self.concurrency = spec.concurrency
        self._key = read_key(spec.api_key_env, spec.name)
        self._url = f"{spec.endpoint}/chat/completions"
        self._tls = httpx.create_ssl_context()
        self._idle: list[Connection] = []  # one for each call in flight: a shared pool slows down as it grows
        self._pacing, self._parameters = Pacing(self._url), Parameters()
        self._to_remind: set[int] = set()

    def answer(self, tasks: list[int], stopping: threading.Event) -> Iterator[Reply]:
        [task] = tasks
        try:
            outcome = self._ask(task, stopping)
        except LostError as error:
            remedy = "Check the server, or raise timeout_seconds if it is slow"
            outcome = Reply(OPEN, cost=self._spec.price, problem=self._lost(str(error), remedy))
        if isinstance(outcome, Reply):
            yield outcome
        elif outcome:
            yield from self._bill(task, outcome, self._read(task, outcome))

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _ask(self, task: int, stopping: threading.Event) -> Completion | Reply | None:
        """Try until the model has run, or until that is hopeless. None if the runner stops first."""
        dropped, repeated, errors, waits, retries = self._parameters.usual(), False, 0, 0, self._spec.retries
        while not stopping.wait(self._pacing.pause(errors + waits)):
            try:
                response = self._post(self._request(task, dropped))
            except NotConnectedError as error:
                if (errors := errors + 1) > retries:
                    raise UnreachableError(f"{self._url} gives no answer ({quoted(error, self._key)})") from None
                continue
            completion = Completion(response.text if response.status == 200 else "")
            if _has_run(completion):
                self._pacing.answered()
                self._parameters.accepted(dropped)
                return completion
            if response.status == 200:
                response = response._replace(status=completion.error_status or 0)
            rejection = Rejection(response, self._prompt.text(task), has_image=bool(self._job_spec.image))
            self._pacing.hold(rejection.wait)
            if parameter := to_drop(rejection, dropped, guess=repeated):
                dropped |= {parameter}
                continue
            if rejection.about_task:
                return _free(Problem(Failure.REFUSED, self._cause(response), _CHECK_SETTINGS, 2, names_task=True))
            self._raise_unless_free_to_retry(rejection, response)
            if rejection.over_quota:
                waits += 1
                if not self._pacing.wait_for_quota():
                    return _free(Problem(Failure.UNANSWERED, self._cause(response), "Check the account's limits", 2))
            elif rejection.of_request and not repeated:
                repeated = True
            elif rejection.of_request:
                remedy = "Check its key, base_url and model" if response.status == 403 else _CHECK_SETTINGS
                return _free(Problem(Failure.REFUSED, self._cause(response), remedy, 3))
            elif (errors := errors + 1) > retries:
                empty = completion.is_chat and completion.error_status is None  # as some filters reply
                failure = Failure.REFUSED if empty else Failure.UNANSWERED
                return _free(Problem(failure, self._cause(response), "Check the server", 2))
        return None

    def _request(self, task: int, dropped: frozenset[str]) -> dict[str, Any]:
        content: Any = self._prompt.text(task) + REMINDER * (task in self._to_remind)
        if image := self._job_spec.image_url(task, self._folder):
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

    def _post(self, request: dict[str, Any]) -> Response:
        try:
            connection = self._idle.pop()
        except IndexError:
            headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
            most_bytes = min(_REPLY_BYTES + _BYTES_PER_TOKEN * self._spec.max_tokens, _MOST_BYTES)
            connection = Connection(headers, self._tls, self._spec.timeout_seconds, most_bytes)
        try:
            return connection.post(self._url, request)
        finally:
            self._idle.append(connection)

    def _raise_unless_free_to_retry(self, rejection: Rejection, response: Response) -> None:
        if rejection.out_of_money:
            cause, remedy = "its account is empty", "Add credit"
        elif rejection.bad_key:
            variable = self._spec.api_key_env or "a variable named by api_key_env"
            cause, remedy = "its key was refused", f"Put a valid key in {variable}"
        elif rejection.bad_settings:
            cause, remedy = f"{self._url} gave status {response.status}", _CHECK_SETTINGS
        elif rejection.timed_out:
            raise LostError(self._cause(response))
        else:
            return
        words = quoted(response.text, self._key)
        raise RunError(f"{self._spec.name!r} cannot work: {cause} ({words}). {remedy}, and run again.")

    def _read(self, task: int, completion: Completion) -> Reply:
        labels, text = self._job_spec.classes, completion.text
        if refusal := completion.refusal:
            problem = Problem(Failure.REFUSED, quoted(refusal, self._key), "Check its prompt", names_task=True)
        elif completion.error_status is not None:
            problem = self._lost("the server failed part-way through its reply", "Check the server")
        elif (label := read_label(text, labels, cut_off=completion.cut_off)) is not None:
            return Reply(label, read_confidence(completion.choice, label, labels))
        elif completion.cut_off:
            cause = f"the reply is cut off at {self._spec.max_tokens:,} tokens"
            problem = Problem(Failure.UNREADABLE, cause, "Check its context size, and raise max_tokens")
        elif completion.declines:
            problem = Problem(Failure.REFUSED, quoted(text, self._key), "Check its prompt", names_task=True)
        elif not completion.has_message:  # as some filters reply
            problem = Problem(Failure.REFUSED, "the reply holds no message", "Check the server", 2)
        else:
            self._to_remind.add(task)
            remedy = "Check that its server supports JSON schemas, or raise max_tokens if it reasons first"
            problem = Problem(Failure.UNREADABLE, f"the reply {quoted(text, self._key)} is not one label", remedy, 2)
        return Reply(OPEN, problem=problem)

    def _bill(self, task: int, completion: Completion, reply: Reply) -> Iterator[Reply]:
        spec = self._spec
        if spec.price is not None or (usage := completion.usage) is None:
            yield reply._replace(cost=spec.price)
            return
        if max(usage[0] - self._prompt.most_tokens(task), usage[1] - min(spec.max_tokens, 10**9)) <= _ABSURD_TOKENS:
            tokens = int(usage[0]), int(usage[1])
            if (cost := spec.cost(*tokens)) <= money.MAX_PRICE * money.UNIT:
                yield reply._replace(cost=cost, tokens=tokens)
                return
        yield reply
        raise RunError(
            f"{spec.name!r} reports a usage of {usage[0]:,.0f} tokens read and {usage[1]:,.0f} written for the task "
            f"{self._job_spec.tasks[task]!r}, which cannot be true. The reply is kept, and is counted at its reserve. "
            "Check the server and your bill, and run again."
        )

    def _lost(self, cause: str, remedy: str) -> Problem:
        return Problem(Failure.LOST, cause, remedy, 1 + self._spec.retries)

    def _cause(self, response: Response) -> str:
        status = f"status {response.status}" if response.status else "no answer"
        return f"{self._url} gives {status} ({quoted(response.text, self._key)})"


def _has_run(completion: Completion) -> bool:
    """Whether the model did any work, which is then billed."""
    if completion.error_status is not None:
        return completion.usage is not None
    return bool(completion.has_message or completion.usage or completion.cut_off or completion.refusal)


def _free(problem: Problem) -> Reply:
    return Reply(OPEN, cost=0, problem=problem)
