"""A runner's dealings with one worker: which calls to make next, and what to learn from those that end."""

import time
from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np

from labelsure.arrays import Ints
from labelsure.codes import EXPERT, OPEN, SKIPPED
from labelsure.job import money
from labelsure.job.spec import JobSpec
from labelsure.live.runner.calls import WorkerCall, record_replies
from labelsure.live.runner.triage import Triage
from labelsure.live.state import prices
from labelsure.live.state.records import Metered, Overran
from labelsure.live.state.state import CampaignState
from labelsure.live.storage.base import Transaction
from labelsure.workers.base import Connector, Failure, Reply
from labelsure.workers.llm.prompt import Prompt
from labelsure.workers.specs import Llm, WorkerSpec

# How many times over the budget must cover the per-token calls in flight, in case the server overruns their reserves.
_COVER_AT_FIRST, _COVER = 100, 4


class Dispatcher:
    """A call keeps its place until its answers are committed."""

    def __init__(self, spec: WorkerSpec, connector: Connector) -> None:
        self.spec, self.connector = spec, connector
        self.calls: set[WorkerCall] = set()
        self.answered_at = 0.0
        self.outage: str | None = None
        self.outages = 0  # in a row
        self.back_at = 0.0  # when to try again after an outage

    def dispatch(self, change: Transaction, taken: set[int], room: int | None) -> list[WorkerCall]:
        """New calls for the free places, on open requests that are not `taken`, which together cost at most `room`."""
        state = change.state
        return self._calls_for(state, self._choose(state, state.waiting(state.current(self.spec)), taken, room))

    def finish(self, change: Transaction, call: WorkerCall) -> list[tuple[int, Reply]]:
        """Free the call's place, and return what to record."""
        self.calls.remove(call)
        if any(reply.problem is None for reply in call.replies):
            self.answered_at, self.outages = time.monotonic(), 0
        return list(zip(call.requests, call.replies, strict=False))

    def follow(self, change: Transaction, in_flight: set[int]) -> None:
        """Catch up with the campaign before any call is made."""

    def flush(self, change: Transaction) -> None:
        """Record what could wait until now."""

    def retry(self) -> None:
        """Give the tasks that have failed another chance."""

    def unsolved(self, state: CampaignState) -> str | None:
        """What to tell the user about open requests that this dispatcher has given up on."""
        return None

    def _choose(self, state: CampaignState, ids: Ints, taken: set[int], room: int | None) -> list[int]:
        places = (self.connector.concurrency - len(self.calls)) * self.connector.batch_size
        price = state.requests.price
        chosen = _first(ids, taken, places)
        if room is None or money.total(price(chosen)) <= room:
            return chosen
        chosen = _first(ids[price(ids) <= min(room, 2**63 - 1)], taken, places)
        return chosen[: money.fitting(price(chosen), room)]

    def _calls_for(self, state: CampaignState, ids: list[int]) -> list[WorkerCall]:
        size = self.connector.batch_size
        batches = (ids[start : start + size] for start in range(0, len(ids), size))
        calls = [WorkerCall(self.connector, batch, state.requests.task(batch).tolist()) for batch in batches]
        self.calls.update(calls)
        return calls


class LlmDispatcher(Dispatcher):
    """It also keeps the reserves up to date, and deals with calls that fail."""

    spec: Llm

    def __init__(
        self, spec: Llm, connector: Connector, job_spec: JobSpec, report: Callable[[str], None], *, expert: bool
    ) -> None:
        super().__init__(spec, connector)
        self._prompt = Prompt(spec, job_spec)
        self._new_triage = partial(Triage, spec, job_spec.tasks, report, expert=expert)
        self._triage = self._new_triage()
        self._queue: Ints = np.empty(0, np.int64)  # open requests, in the order in which to ask
        self._seen = 0  # the requests that existed when the queue was last looked at
        self._overrun: Overran | None = None  # by which the queue was priced; None if it must be made anew
        self._metered: list[tuple[int, int, int]] = []
        self._cover = _COVER_AT_FIRST if spec.price is None else 1

    def dispatch(self, change: Transaction, taken: set[int], room: int | None) -> list[WorkerCall]:
        state, triage = change.state, self._triage
        self._queue = self._queue[state.requests.label(self._queue) == OPEN]
        if (worker := state.current(self.spec)) is None or len(self.calls) >= self.connector.concurrency:
            return []
        if triage.in_doubt:
            return [] if any(call.probe for call in self.calls) else self._probe(change, worker, taken, room)
        ids = self._choose(state, self._queue, taken | triage.suspects.keys(), room)
        if not (ids or self.calls) and triage.suspects:
            return self._probe(change, worker, taken, room)
        return self._calls_for(state, ids if room is None else self._well_covered(state, ids, room))

    def follow(self, change: Transaction, in_flight: set[int]) -> None:
        """Queue any new requests, and price all again if there is news of what they can cost."""
        state, requests, worker = change.state, change.state.requests, change.state.current(self.spec)
        if worker is None:
            return
        new, self._seen = np.arange(self._seen, len(requests)), len(requests)
        fresh = (requests.worker(new) == worker).any()
        if not fresh and self._overrun == state.tokens.overrun(worker):
            return
        self._overrun, ids = state.tokens.overrun(worker), state.waiting(worker)
        tasks, flying = requests.task(ids), np.isin(ids, list(in_flight))
        most = prices.reserves(state, self.spec, worker, tasks)
        change.engine.reprice(ids, np.where(flying, most.clip(requests.price(ids)), most))
        unwanted = ids[np.isin(tasks, [state.job_spec.ids.id_to_code[task] for task in self.spec.skip_tasks])]
        record_replies(change, [(request, Reply(SKIPPED, cost=0)) for request in unwanted.tolist()])
        ids = ids[~np.isin(ids, list(self._triage.unsolved))]
        # What has failed before goes last, so that it cannot keep a new run from the rest.
        self._queue = ids[np.argsort(np.isin(ids, list(state.charges)), kind="stable")]

    def finish(self, change: Transaction, call: WorkerCall) -> list[tuple[int, Reply]]:
        if not (pairs := super().finish(change, call)):
            return []
        [(request, reply)], [task], triage = pairs, call.tasks, self._triage
        if reply.tokens or not reply.problem:
            self._cover = min(self._cover, _COVER)
        if reply.tokens:
            self._note_overrun(change, request, task, *reply.tokens)
        reply = triage.judge_probe(reply, call.began) if call.probe else triage.judge(request, task, reply, call.began)
        refused = reply.problem and reply.problem.failure == Failure.REFUSED and not call.probe
        if reply.tokens and (reply.label != OPEN or refused):
            self._metered.append((request, *reply.tokens))
        if request in triage.unsolved:
            self._queue = self._queue[self._queue != request]
        call.error = call.error or triage.complaint
        return [(request, reply), *self._skips()]

    def flush(self, change: Transaction) -> None:
        # Not with each answer, since a ledger is replayed far sooner if its answers follow one another.
        if self._metered:
            change.record(Metered(*np.array(self._metered).T))
            self._metered = []

    def retry(self) -> None:
        self._triage, self._overrun = self._new_triage(), None

    def unsolved(self, state: CampaignState) -> str | None:
        return self._triage.explain(state.waiting(EXPERT).tolist()) if self._triage.unsolved else None

    def _probe(self, change: Transaction, worker: int, taken: set[int], room: int | None) -> list[WorkerCall]:
        """A probe goes under an open request, whose reserve covers it, and to which it is charged."""
        state, price = change.state, change.state.requests.price
        if not len(ids := np.array(_first(self._queue, taken, 1))):
            return []
        if (task := self._triage.next_probe(state)) is None:
            record_replies(change, self._skips())
            return []
        change.engine.reprice(ids, prices.reserves(state, self.spec, worker, np.array([task])).clip(price(ids)))
        if room is not None and money.total(price(ids)) > room:
            return []
        self.calls.add(call := WorkerCall(self.connector, ids.tolist(), [task], probe=True))
        return [call]

    def _skips(self) -> list[tuple[int, Reply]]:
        return [(request, Reply(SKIPPED, cost=0)) for request in self._triage.take_skips()]

    def _well_covered(self, state: CampaignState, ids: list[int], room: int) -> list[int]:
        """As many of these as may go together. One call may always go alone."""
        price = state.requests.price
        flying = money.total(price([call.requests[0] for call in self.calls]))
        fit = int(((flying + np.cumsum(price(ids), dtype=object)) * self._cover <= flying + room).sum())
        return ids[: max(fit, not self.calls)]

    def _note_overrun(self, change: Transaction, request: int, task: int, read: int, written: int) -> None:
        old = change.state.tokens.overrun(int(change.state.requests.worker(request)))
        read, written = read - self._prompt.most_tokens(task), written - self.spec.max_tokens
        if read > old.read or written > old.written:
            change.record(Overran(old.worker, max(read, old.read), max(written, old.written)))


def _first(ids: Ints, taken: set[int], count: int) -> list[int]:
    """The first so many that are not taken."""
    return list(islice((request for request in ids[: len(taken) + count].tolist() if request not in taken), count))
