"""Keeps the service of one worker who answers later in step with the campaign, on a thread of its own."""

import threading
import time
from collections.abc import Callable

import numpy as np

from labelsure.codes import WITHDRAWN
from labelsure.errors import InputError
from labelsure.live.control.answers import take_answers
from labelsure.live.core import CampaignCore
from labelsure.live.state.budget import over_budget
from labelsure.live.storage.base import POLLING_LOCK
from labelsure.workers.base import PolledConnector, UnreachableError
from labelsure.workers.specs import WorkerSpec

_ONE_AT_A_TIME = threading.Lock()  # so that this process's own pollers do not find the ledger's lock taken


class Poller:
    def __init__(
        self, campaign: CampaignCore, spec: WorkerSpec, connector: PolledConnector, report: Callable[[str], None]
    ) -> None:
        self.spec, self._campaign, self._connector, self._report = spec, campaign, connector, report
        self.outage: str | None = None
        self.failure: Exception | None = None
        self._thread = threading.Thread()
        self._round, self._due_at = -1, 0.0
        self._reported: set[str] = set()

    @property
    def fetching(self) -> bool:
        """Whether there may be answers that are not recorded yet."""
        return self._thread.is_alive() or not self._due_at

    def tend(self) -> bool:
        """Start a poll if one is due, or if the person has new work. Say whether one is under way."""
        if self._thread.is_alive():
            return True
        with self._campaign.reading() as state:
            fresh = state.round != self._round and len(state.waiting(state.current(self.spec))) > 0
            self._round, over = state.round, self._due_at and not state.open and state.settled.all()
        if self.failure or over or not (fresh or time.monotonic() >= self._due_at):
            return False
        self._thread = threading.Thread(target=self._poll, daemon=True)
        self._thread.start()
        return True

    def _poll(self) -> None:
        try:
            with _ONE_AT_A_TIME, self._campaign.storage.lock(POLLING_LOCK) as taken:
                if taken:  # two runners could each add the same task
                    self._exchange()
            self.outage = None
        except UnreachableError as error:
            self.outage = str(error)
            self._say(f"The service of {self.spec.name!r} cannot be reached: {error}.")
        except Exception as error:
            self.failure = error
        self._due_at = time.monotonic() + self._connector.seconds_between_polls

    def _exchange(self) -> None:
        with self._campaign.reading() as state:
            worker, held_back = state.current(self.spec), state.controls.paused or over_budget(state)
            wanted = [] if held_back else state.requests.task(state.waiting(worker)).tolist()
        if worker is None:
            return
        answers, refusals = self._connector.exchange(wanted)
        for refusal in refusals:
            self._say(refusal)
        with self._campaign.writing() as change:
            requests, labels = change.state.requests, np.array(list(answers.values()), np.int32)
            ids = requests.find(np.array(list(answers), np.int32), worker)
            ids, labels = ids[ids >= 0], labels[ids >= 0]
            late = requests.label(ids) == WITHDRAWN
            take_answers(change, self.spec.name, ids[~late], labels[~late])
            try:
                take_answers(change, self.spec.name, ids[late], labels[late])
            except InputError as error:
                self._say(f"{self.spec.name!r}: {error}")

    def _say(self, message: str) -> None:
        if message not in self._reported:
            self._reported.add(message)
            self._report(message)
