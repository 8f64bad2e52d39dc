"""The key of a row in a batch file: a task, a worker, and letters that tie both to this campaign and that person.

It does not name the request, whose number goes to another task if the ledger is restored from a backup. Letters around
the numbers keep a spreadsheet from reformatting them.
"""

import hashlib
import re
from functools import cached_property

from labelsure.codes import EXPERT
from labelsure.job.labels import spelling
from labelsure.live.state.state import CampaignState

_LETTERS = "bcdfghjkmnpqrstv"
_KEY = re.compile(r"(t([0-9]{1,9})w([0-9]{1,9}))-([a-z]+)")
_REQUEST_KEY = re.compile(r"q([0-9]{1,18})-([a-z]+)")  # in the batch files of ledger format 0001


class BatchKeys:
    def __init__(self, state: CampaignState) -> None:
        self._state = state

    def of(self, task: int, worker: int) -> str:
        pair, name = f"t{task}w{worker - EXPERT}", "" if worker == EXPERT else self._state.workers[worker].name
        return f"{pair}-{self._check(pair)}{self._check(name)[:4]}"

    def is_ours(self, key: str) -> bool:
        if match := _KEY.fullmatch(key):
            return match[4][:-4] == self._check(match[1])
        return bool((match := _REQUEST_KEY.fullmatch(key)) and match[2] == self._check(match[1]))

    def pair(self, key: str, question: str) -> tuple[int, int] | None:
        """The task and worker of one of our keys, or None if the ledger no longer knows them."""
        if match := _KEY.fullmatch(key):
            task, worker = int(match[2]), int(match[3]) + EXPERT
            known = worker == EXPERT or worker in self._state.workers
            return (task, worker) if known and key == self.of(task, worker) else None
        request, requests = int(key[1:].partition("-")[0]), self._state.requests
        if request >= len(requests):
            return None
        # Only the row's question can show that such a key was written for another task. It may come back garbled.
        task, shown = int(requests.task(request)), spelling(question)
        misplaced = shown != spelling(self._state.job_spec.ask(task)) and shown in self._questions
        return None if misplaced else (task, int(requests.worker(request)))

    @cached_property
    def _questions(self) -> set[str]:
        job_spec = self._state.job_spec
        return {spelling(job_spec.ask(task)) for task in range(len(job_spec.tasks))}

    def _check(self, text: str) -> str:
        digest = hashlib.sha256(f"{self._state.commitment} {text}".encode()).digest()
        return "".join(_LETTERS[byte % 16] for byte in digest[:6])
