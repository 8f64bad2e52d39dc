"""A campaign that lasts as long as its process."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from labelsure.job.spec import JobSpec
from labelsure.live.config.settings import Config
from labelsure.live.state.records import Record
from labelsure.live.state.state import CampaignState
from labelsure.live.storage.base import Storage, Transaction
from labelsure.policies import Policy, make_policy


class MemoryStorage(Storage):
    """It cannot roll back, so a transaction must check its input before it records anything."""

    job_spec: JobSpec | None = None
    _change: Transaction

    def __init__(self, config: Config, policy: Policy | None = None) -> None:
        super().__init__(config, policy)
        self._lock = threading.RLock()

    def begin(self, job_spec: JobSpec, secret: bytes) -> None:
        if self.job_spec is None:
            self.job_spec, state = job_spec, CampaignState(job_spec, secret)

            def journal(record: Record) -> None:
                state.note(record, time.time())

            engine = self._engine_for(state, self.policy or make_policy(self.config.policy), journal)
            self._change = Transaction(state, engine, journal)

    @contextmanager
    def reading(self) -> Iterator[CampaignState]:
        with self._lock:
            yield self._change.state

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with self._lock:
            self._set_limits(self._change.state, self._change.engine)
            yield self._change
