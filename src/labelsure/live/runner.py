"""Drives a campaign: plans rounds, calls LLMs and functions, and records what comes back."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from labelsure.codes import EXPERT
from labelsure.errors import InputError, RunError
from labelsure.live import progress, roster
from labelsure.live.budget import room_for_calls
from labelsure.live.calls import Call, charge_lost, record_replies
from labelsure.live.campaign import LiveCampaign
from labelsure.live.claims import Seat, take_seat
from labelsure.live.lines import Line, LlmLine
from labelsure.live.polling import Poller
from labelsure.live.session import Change
from labelsure.live.specs import LabelStudio, Llm
from labelsure.live.status import Phase, Status
from labelsure.live.workers import MachineSpec, UnreachableError, make_machine

_TICK = 0.1  # seconds between looks at what others have recorded
_SECONDS_ASIDE = 300  # before a dead endpoint is tried again; it doubles each time, since a try may be billed
_MOST_DOUBLINGS = 4


class Runner:
    """One of any number of runners on a campaign. `report` gets a sentence on each thing that the user should know."""

    def __init__(self, campaign: LiveCampaign, report: Callable[[str], None] = lambda message: None) -> None:
        self._campaign, self._report = campaign, report
        self._finished: queue.SimpleQueue[Call] = queue.SimpleQueue()
        self._stopping = threading.Event()
        self._failure: BaseException | None = None
        self._lines: list[Line] = []
        self._pollers: list[Poller] = []
        self._flying: dict[Call, Line] = {}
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
        if status.phase == Phase.BUDGET:
            return status
        waited_for = {worker.name for worker in status.workers if worker.waiting}
        for name, outage in [(link.spec.name, link.outage) for link in self._lines + self._pollers]:
            if outage and (name in waited_for or status.phase == Phase.NO_WORKERS):
                raise RunError(f"{name!r} is needed, but {outage}. Run again once it is back.")
        with self._campaign.reading() as book:
            for line in self._lines:
                if unsolved := line.unsolved(book):
                    raise RunError(unsolved)
        return status

    def stop(self) -> None:
        """From any thread: start no more calls, and let `run` return once those in flight are recorded."""
        self._stopping.set()

    def _turn(self, seat: Seat, wait: bool, watch: Callable[[Status], None] | None) -> bool:
        """Record what has come back and start what can start. Say whether to go on."""
        self._exchange(seat, self._collect() if self._looked_at else [], tidy=not self._looked_at)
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
            ended = [(self._flying.pop(call), call) for call in finished]
            record_replies(change, [pair for line, call in ended for pair in line.hang_up(change, call)])
            for line, call in ended:
                # If the line has answered since, only that call was unlucky.
                if call.error and not (isinstance(call.error, UnreachableError) and line.answered_at > call.began):
                    self._handle(change, line, call.error)
            if tidy:
                charge_lost(change, seat.clear_dead(change.connection))
            others = seat.others(change.connection)
            calls = self._dial(change, others.union(*(call.requests for call in self._flying)))
            for line in self._lines if tidy or not self._flying else ():
                line.flush(change)
            seat.claim(change.connection, {request for call in self._flying for request in call.requests})
            self._phase = progress.phase(change.book, self._campaign.config.expire_hours)
            self._busy = bool(others) or self._phase == Phase.READY
        for call in calls:
            call.start(self._stopping, self._finished.put)

    def _dial(self, change: Change, in_flight: set[int]) -> list[Call]:
        for line in self._lines:
            line.follow(change, in_flight)
        calls: list[Call] = []
        for line in self._open_lines(change):
            try:
                new = line.dial(change, in_flight, room_for_calls(change.book, in_flight))
            except (RunError, UnreachableError) as error:
                self._handle(change, line, error)
                continue
            calls += new
            in_flight.update(*(call.requests for call in new))
            self._flying |= dict.fromkeys(new, line)
        return calls

    def _handle(self, change: Change, line: Line, error: BaseException) -> None:
        if not isinstance(error, UnreachableError):
            self._fail(error)
        elif not line.outage:
            line.outage, line.outages = str(error), line.outages + 1
            line.back_at = time.monotonic() + _SECONDS_ASIDE * 2 ** min(line.outages - 1, _MOST_DOUBLINGS)
            self._report(f"{line.spec.name!r} is set aside for now: {line.outage}.")
            if (worker := change.book.current(line.spec)) not in (None, EXPERT):
                roster.set_aside(change, worker)

    def _open_lines(self, change: Change) -> list[Line]:
        for line in self._lines:
            if line.back_at <= time.monotonic():
                line.outage, line.back_at = None, float("inf")
                if (worker := change.book.current(line.spec)) is not None:
                    roster.bring_back(change, worker)
        if self._stopping.is_set() or change.book.controls.paused:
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
        for line in self._lines:
            line.retry()
        self._lines = [
            next((line for line in self._lines if line.spec == spec), None) or self._new_line(spec)
            for spec in config.specs
            if isinstance(spec, MachineSpec)
        ]
        self._pollers = [
            next((poller for poller in self._pollers if poller.spec == spec), None)
            or Poller(campaign, spec, self._report)
            for spec in config.specs
            if isinstance(spec, LabelStudio)
        ]

    def _new_line(self, spec: MachineSpec) -> Line:
        campaign = self._campaign
        with campaign.reading() as book:
            terms = book.terms
        machine = make_machine(spec, campaign.folder, campaign.config, terms)
        if isinstance(spec, Llm):
            return LlmLine(spec, machine, terms, self._report, expert=spec is campaign.config.expert)
        return Line(spec, machine)
