"""Drives a campaign: plans rounds, calls LLMs and functions, and records what comes back."""

import queue
import threading
import time
from collections.abc import Callable, Mapping

from labelsure.codes import EXPERT
from labelsure.errors import InputError, RunError
from labelsure.live.control import roster
from labelsure.live.core import CampaignCore
from labelsure.live.runner.calls import WorkerCall, charge_lost, record_replies
from labelsure.live.runner.dispatch import Dispatcher, LlmDispatcher
from labelsure.live.runner.inline import InlineCalls
from labelsure.live.runner.polling import Poller
from labelsure.live.state import progress
from labelsure.live.state.budget import room_for_calls
from labelsure.live.state.status import Phase, Status
from labelsure.live.storage.base import Lease, Transaction
from labelsure.workers.base import Connector, PolledConnector, UnreachableError
from labelsure.workers.function import FunctionConnector
from labelsure.workers.registry import connect
from labelsure.workers.specs import Llm, WorkerSpec

_TICK = 0.1  # seconds between looks at what others have recorded
_SECONDS_ASIDE = 300  # before a dead endpoint is tried again; it doubles each time, since a try may be billed
_MOST_DOUBLINGS = 4


class Runner:
    """One of any number of runners on a campaign. `report` gets a sentence on each thing that the user should know."""

    def __init__(
        self,
        campaign: CampaignCore,
        report: Callable[[str], None] = lambda message: None,
        functions: Mapping[str, FunctionConnector] | None = None,
    ) -> None:
        """`functions` are a program's own workers, by name. Those with no concurrency are called on this thread."""
        self._campaign, self._report, self._functions = campaign, report, functions or {}
        self._inline = InlineCalls(
            campaign, {name: own for name, own in self._functions.items() if not own.concurrency}
        )
        self._finished: queue.SimpleQueue[WorkerCall] = queue.SimpleQueue()
        self._stopping = threading.Event()
        self._failure: BaseException | None = None
        self._dispatchers: list[Dispatcher] = []
        self._pollers: list[Poller] = []
        self._flying: dict[WorkerCall, Dispatcher] = {}
        self._phase = Phase.READY
        self._busy = False  # a round can be planned, or another runner has calls in flight
        self._looked_at = 0.0
        self._connect()

    def run(self, *, wait: bool = False, watch: Callable[[Status], None] | None = None) -> Status:
        """Work until nothing is left that a runner can do; with `wait`, until the campaign is done or `stop`.

        `watch` is shown the status after each round, and about once a second.

        Raises:
            RunError: A worker cannot go on, or the expert failed on some tasks. The calls that were in flight are
                recorded first.
        """
        with self._campaign.storage.lease() as lease:
            try:
                while self._turn(lease, wait, watch):
                    pass
            except BaseException:
                self.stop()  # nothing more can be recorded, so no call may be tried again
                raise
            finally:
                for dispatcher in self._dispatchers:
                    dispatcher.connector.close()
        if self._failure:
            raise self._failure
        status = self._campaign.status()
        if status.phase == Phase.BUDGET:
            return status
        waited_for = {worker.name for worker in status.workers if worker.waiting}
        for name, outage in [(link.spec.name, link.outage) for link in self._dispatchers + self._pollers]:
            if outage and (name in waited_for or status.phase == Phase.NO_WORKERS):
                raise RunError(f"{name!r} is needed, but {outage}. Run again once it is back.")
        with self._campaign.reading() as state:
            for dispatcher in self._dispatchers:
                if unsolved := dispatcher.unsolved(state):
                    raise RunError(unsolved)
        return status

    def stop(self) -> None:
        """From any thread: start no more calls, and let `run` return once those in flight are recorded."""
        self._stopping.set()

    def _turn(self, lease: Lease, wait: bool, watch: Callable[[Status], None] | None) -> bool:
        """Record what has come back and start what can start. Say whether to go on."""
        self._exchange(lease, self._collect() if self._looked_at else [], tidy=not self._looked_at)
        if self._stopping.is_set():
            return bool(self._flying)
        self._call_inline()
        if self._stopping.is_set() or ((self._flying or self._inline) and time.monotonic() < self._looked_at + 1):
            return True
        self._looked_at = time.monotonic()
        self._reload()
        # Nobody's requests may expire while their answers are being fetched.
        if not any(poller.fetching for poller in self._pollers):
            self._campaign.advance()  # its own transaction, so that no answer waits on the policy
        polling = self._tend_pollers()
        self._exchange(lease, [], tidy=True)
        self._inline.queue_new()
        if watch:
            watch(self._campaign.status())
        return bool(self._flying or self._inline) or polling or self._busy or (wait and self._phase != Phase.DONE)

    def _call_inline(self) -> None:
        """Until there is something else to record, or it is time to look round."""
        in_flight = self._in_flight()
        while self._inline and not self._stopping.is_set():
            if error := self._inline.call_next(in_flight):
                self._fail(error)
            if not self._finished.empty() or time.monotonic() > self._looked_at + 1:
                return

    def _in_flight(self) -> set[int]:
        return {request for call in self._flying for request in call.requests}

    def _tend_pollers(self) -> bool:
        polling = [poller.tend() for poller in self._pollers]
        for poller in self._pollers:
            if poller.failure:
                self._fail(poller.failure)
        return any(polling)

    def _fail(self, error: BaseException) -> None:
        self._failure = self._failure or error
        self.stop()

    def _collect(self) -> list[WorkerCall]:
        calls = []
        try:
            calls.append(self._finished.get(timeout=0 if self._inline and not self._stopping.is_set() else _TICK))
            while True:
                calls.append(self._finished.get_nowait())
        except queue.Empty:
            pass
        except KeyboardInterrupt as interrupt:  # the first one waits for the answers that are being paid for
            if self._stopping.is_set():
                raise
            self._fail(interrupt)
        return calls

    def _exchange(self, lease: Lease, finished: list[WorkerCall], *, tidy: bool = False) -> None:
        with self._campaign.writing() as change:
            ended = [(self._flying.pop(call), call) for call in finished]
            record_replies(change, [pair for dispatcher, call in ended for pair in dispatcher.finish(change, call)])
            for dispatcher, call in ended:
                # If the worker has answered since, only that call was unlucky.
                if call.error and not (
                    isinstance(call.error, UnreachableError) and dispatcher.answered_at > call.began
                ):
                    self._handle(change, dispatcher, call.error)
            if tidy:
                charge_lost(change, lease.clear_dead())
            others = lease.others()
            calls = self._dispatch(change, others | self._in_flight())
            for dispatcher in self._dispatchers if tidy or not self._flying else ():
                dispatcher.flush(change)
            lease.claim(self._in_flight())
            self._phase = progress.phase(change.state, self._campaign.config.expire_hours)
            self._busy = bool(others) or self._phase == Phase.READY
        for call in calls:
            call.start(self._stopping, self._finished.put)

    def _dispatch(self, change: Transaction, in_flight: set[int]) -> list[WorkerCall]:
        for dispatcher in self._dispatchers:
            dispatcher.follow(change, in_flight)
        calls: list[WorkerCall] = []
        for dispatcher in self._ready_dispatchers(change):
            try:
                new = dispatcher.dispatch(change, in_flight, room_for_calls(change.state, in_flight))
            except (RunError, UnreachableError) as error:
                self._handle(change, dispatcher, error)
                continue
            calls += new
            in_flight.update(*(call.requests for call in new))
            self._flying |= dict.fromkeys(new, dispatcher)
        return calls

    def _handle(self, change: Transaction, dispatcher: Dispatcher, error: BaseException) -> None:
        if not isinstance(error, UnreachableError):
            self._fail(error)
        elif not dispatcher.outage:
            dispatcher.outage, dispatcher.outages = str(error), dispatcher.outages + 1
            dispatcher.back_at = time.monotonic() + _SECONDS_ASIDE * 2 ** min(dispatcher.outages - 1, _MOST_DOUBLINGS)
            self._report(f"{dispatcher.spec.name!r} is set aside for now: {dispatcher.outage}.")
            if (worker := change.state.current(dispatcher.spec)) not in (None, EXPERT):
                roster.set_aside(change, worker)

    def _ready_dispatchers(self, change: Transaction) -> list[Dispatcher]:
        for dispatcher in self._dispatchers:
            if dispatcher.back_at <= time.monotonic():
                dispatcher.outage, dispatcher.back_at = None, float("inf")
                if (worker := change.state.current(dispatcher.spec)) is not None:
                    roster.bring_back(change, worker)
        if self._stopping.is_set() or change.state.controls.paused:
            return []
        return [dispatcher for dispatcher in self._dispatchers if not dispatcher.outage]

    def _reload(self) -> None:
        config = self._campaign.config
        try:
            self._campaign.reload()
        except InputError as error:
            self._report(str(error))
        if self._campaign.config is not config:
            try:
                self._connect()
            except InputError as error:
                self._fail(error)

    def _connect(self) -> None:
        config = self._campaign.config
        for dispatcher in self._dispatchers:
            dispatcher.retry()
        known = {link.spec.name: link for link in self._dispatchers + self._pollers}
        links = [
            known[spec.name] if spec.name in known and known[spec.name].spec == spec else self._link(spec)
            for spec in config.specs
        ]
        self._dispatchers = [link for link in links if isinstance(link, Dispatcher)]
        self._pollers = [link for link in links if isinstance(link, Poller)]

    def _link(self, spec: WorkerSpec) -> Dispatcher | Poller | None:
        campaign = self._campaign
        if function := self._functions.get(spec.name):
            return Dispatcher(spec, function) if function.concurrency else None
        match connect(spec, context := campaign.context()):
            case PolledConnector() as polled:
                return Poller(campaign, spec, polled, self._report)
            case Connector() as connector if isinstance(spec, Llm):
                expert = spec is campaign.config.expert
                return LlmDispatcher(spec, connector, context.job_spec, self._report, expert=expert)
            case Connector() as connector:
                return Dispatcher(spec, connector)
        return None
