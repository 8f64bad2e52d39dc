"""Drives a campaign: plans rounds, calls LLMs and functions, and records what comes back."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from labelsure.codes import EXPERT
from labelsure.errors import InputError, RunError
from labelsure.live import progress, roster
from labelsure.live.budget import over_budget
from labelsure.live.calls import Call, Line, record_replies
from labelsure.live.campaign import LiveCampaign
from labelsure.live.claims import Seat, take_seat
from labelsure.live.polling import Poller
from labelsure.live.session import Change
from labelsure.live.specs import LabelStudio
from labelsure.live.status import Phase, Status
from labelsure.live.workers import MachineSpec, UnreachableError, make_machine

_TICK = 0.1  # seconds between looks at what others have recorded
_SECONDS_ASIDE = 300  # before a dead endpoint is tried again


class Runner:
    """One of any number of runners on a campaign. `report` gets a sentence on each thing that the user should know."""

    def __init__(self, campaign: LiveCampaign, report: Callable[[str], None] = lambda message: None) -> None:
        self._campaign, self._report = campaign, report
        self._finished: queue.SimpleQueue[Call] = queue.SimpleQueue()
        self._stopping = threading.Event()
        self._failure: BaseException | None = None
        self._lines: list[Line] = []
        self._pollers: list[Poller] = []
        self._flying: set[Call] = set()
        self._phase = Phase.READY
        self._busy = False  # a round can be planned, or another runner has calls in flight
        self._looked_at = 0.0
        self._connect()

    def run(self, *, wait: bool = False, watch: Callable[[Status], None] | None = None) -> Status:
        """Work until nothing is left that a runner can do; with `wait`, until the campaign is done or `stop`.

        `watch` is shown the status after each round, and about once a second.

        Raises:
            RunError: A worker cannot go on. The calls that were in flight are recorded first.
        """
        with take_seat(self._campaign.ledger) as seat:
            try:
                while self._turn(seat, wait, watch):
                    pass
            except BaseException:
                self.stop()  # nothing more can be recorded, so no call may be tried again
                raise
            finally:
                for line in self._lines:
                    line.machine.close()
        if self._failure:
            raise self._failure
        status = self._campaign.status()
        waited_for = {worker.name for worker in status.workers if worker.waiting}
        for name, outage in [(link.spec.name, link.outage) for link in self._lines + self._pollers]:
            if outage and (name in waited_for or status.phase == Phase.NO_WORKERS):
                raise RunError(f"{name!r} is needed, but {outage}. Run again once it is back.")
        return status

    def stop(self) -> None:
        """From any thread: start no more calls, and let `run` return once those in flight are recorded."""
        self._stopping.set()

    def _turn(self, seat: Seat, wait: bool, watch: Callable[[Status], None] | None) -> bool:
        """Record what has come back and start what can start. Say whether to go on."""
        self._exchange(seat, self._collect() if self._looked_at else [])
        if self._stopping.is_set():
            return bool(self._flying)
        if self._flying and time.monotonic() < self._looked_at + 1:
            return True
        self._looked_at = time.monotonic()
        self._reload()
        if not self._tend_pollers():  # nobody's requests may expire while their answers are being fetched
            self._campaign.advance()  # its own transaction, so that no answer waits on the policy
        polling = self._tend_pollers()
        self._exchange(seat, [], tidy=True)
        if watch:
            watch(self._campaign.status())
        return bool(self._flying) or polling or self._busy or (wait and self._phase != Phase.DONE)

    def _tend_pollers(self) -> bool:
        polling = [poller.tend() for poller in self._pollers]
        for poller in self._pollers:
            if poller.failure:
                self._fail(poller.failure)
        return any(polling)

    def _fail(self, error: BaseException) -> None:
        self._failure = self._failure or error
        self.stop()

    def _collect(self) -> list[Call]:
        calls = []
        with suppress(queue.Empty):
            calls.append(self._finished.get(timeout=_TICK))
            while True:
                calls.append(self._finished.get_nowait())
        return calls

    def _exchange(self, seat: Seat, finished: list[Call], *, tidy: bool = False) -> None:
        with self._campaign.writing() as change:
            record_replies(change, finished)
            for call in finished:
                self._hang_up(change, call)
            if tidy:
                seat.clear_dead(change.connection)
            lines, book = self._open_lines(change), change.book
            others = seat.others(change.connection)
            taken = others.union(*(call.requests for call in self._flying))
            calls = [call for line in lines for call in line.dial(book, taken)]
            self._flying.update(calls)
            seat.claim(change.connection, {request for call in self._flying for request in call.requests})
            self._phase = progress.phase(book, self._campaign.config.expire_hours)
            self._busy = bool(others) or self._phase == Phase.READY
        for call in calls:
            call.start(self._stopping, self._finished.put)

    def _hang_up(self, change: Change, call: Call) -> None:
        line = call.line
        line.hang_up(call)
        self._flying.remove(call)
        if not isinstance(call.error, UnreachableError | None):
            self._fail(call.error)
        elif call.error and line.answered_at < call.began and not line.outage:  # else only that call was unlucky
            line.outage, line.back_at = str(call.error), time.monotonic() + _SECONDS_ASIDE
            self._report(f"{line.spec.name!r} is set aside for now: {line.outage}.")
            if (worker := change.book.current(line.spec)) not in (None, EXPERT):
                roster.set_aside(change, worker)

    def _open_lines(self, change: Change) -> list[Line]:
        for line in self._lines:
            if line.back_at <= time.monotonic():
                line.outage, line.back_at = None, float("inf")
                if (worker := change.book.current(line.spec)) is not None:
                    roster.bring_back(change, worker)
        if self._stopping.is_set() or change.book.controls.paused or over_budget(change.book):
            return []
        return [line for line in self._lines if not line.outage]

    def _reload(self) -> None:
        config = self._campaign.config
        try:
            self._campaign.reload()
        except InputError as error:
            self._report(f"The change to campaign.toml is not used. {error}")
        if self._campaign.config is not config:
            try:
                self._connect()
            except InputError as error:
                self._fail(error)

    def _connect(self) -> None:
        campaign, config = self._campaign, self._campaign.config
        with campaign.reading() as book:
            terms = book.terms
        self._lines = [
            next((line for line in self._lines if line.spec == spec), None)
            or Line(spec, make_machine(spec, campaign.folder, config, terms))
            for spec in config.specs
            if isinstance(spec, MachineSpec)
        ]
        self._pollers = [
            next((poller for poller in self._pollers if poller.spec == spec), None)
            or Poller(campaign, spec, self._report)
            for spec in config.specs
            if isinstance(spec, LabelStudio)
        ]
