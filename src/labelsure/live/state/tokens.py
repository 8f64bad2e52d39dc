"""What a campaign knows about tokens: how long its prompts are, and what servers have reported."""

import numpy as np

from labelsure.arrays import Ints
from labelsure.job import question
from labelsure.job.spec import JobSpec
from labelsure.live.state.records import Metered, Overran


class Tokens:
    def __init__(self, job_spec: JobSpec) -> None:
        self._job_spec = job_spec
        self._used: Ints = np.zeros((0, 2), np.int32)  # per request
        self._worker_to_overrun: dict[int, Overran] = {}
        self._text_to_sizes: dict[str, Ints] = {}

    def note(self, record: Metered | Overran) -> None:
        if isinstance(record, Overran):
            self._worker_to_overrun[record.worker] = record
        else:
            self._make_room(record.requests)
            self._used[record.requests] = np.column_stack([record.read, record.written])

    def used(self, requests: Ints) -> Ints:
        """The tokens read and written for each request, or zeros if they are not known."""
        self._make_room(requests)
        return self._used.take(requests, axis=0)

    def overrun(self, worker: int) -> Overran:
        return self._worker_to_overrun.get(worker, Overran(worker))

    def sizes(self, text: str) -> Ints:
        """For each task, the bytes in this question or prompt once it is filled in."""
        if text not in self._text_to_sizes:
            blank = dict.fromkeys(question.columns(text), "")
            fixed = len(question.fill(text, blank).encode())
            sizes = np.full(len(self._job_spec.tasks), fixed, np.int64)
            for column in blank:
                uses = len(question.fill(text, blank | {column: "x"}).encode()) - fixed
                sizes += uses * np.fromiter(map(len, map(str.encode, self._job_spec.columns[column])), np.int64)
            self._text_to_sizes[text] = sizes
        return self._text_to_sizes[text]

    def _make_room(self, requests: Ints) -> None:
        if (needed := int(requests.max(initial=-1)) + 1) > len(self._used):
            self._used = np.pad(self._used, [(0, needed), (0, 0)])
