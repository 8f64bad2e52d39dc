from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from labelsure.cli.exit_status import WAITING
from labelsure.cli.live import Folder, describe, expert_warning, progress_line
from labelsure.errors import needs_extra
from labelsure.money import show

if TYPE_CHECKING:
    from labelsure.live.status import Status

_SIGNALS = signal.SIGINT, signal.SIGTERM


def run(
    folder: Folder,
    wait: Annotated[
        bool, typer.Option("--wait", help="Keep going while people answer, until the job is done.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Agree to give the expert far more than was forecast.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a campaign that was paused.")] = False,
) -> None:
    """Start or continue a campaign. It can be stopped at any moment, and nothing recorded is bought again."""
    with needs_extra("live"):
        from labelsure.live.campaign import LiveCampaign
        from labelsure.live.runner import Runner

    with LiveCampaign.start(folder) as campaign:
        for note in campaign.notes:
            _say(note)
        if resume:
            campaign.pause(False)
        if (status := campaign.status()).phase != "done":
            reason = "the budget" if campaign.worst_case() == status.budget else "if everyone answered every task"
            _say(f"The job can cost at most {show(campaign.worst_case())} ({reason}).")
        if status.round == 0:
            _say(f"The audit's secret has the SHA-256 {status.commitment}.")
        while True:
            runner = Runner(campaign, _say)
            with _stopping_gently(runner.stop):
                status = runner.run(wait=wait, watch=_Progress(runner.stop))
            if status.phase != "expert-limit" or not (yes or _agrees(status)):
                break
            campaign.allow_expert()
    _say("", end="")
    print(describe(status, folder))
    if status.phase != "done":
        raise typer.Exit(WAITING)


class _Progress:
    """One line that is rewritten on a terminal, and a line for each round in a log."""

    def __init__(self, stop: Callable[[], None]) -> None:
        self._stop, self._round = stop, 0

    def __call__(self, status: Status) -> None:
        if sys.stderr.isatty():
            _say(progress_line(status), end="")
        elif status.round != self._round:
            _say(f"Round {status.round}: {progress_line(status)}")
        self._round = status.round
        if status.phase == "expert-limit":  # even with --wait, since it takes an answer from the user
            self._stop()


def _say(message: str, end: str = "\n") -> None:
    print("\r\033[K" * sys.stderr.isatty() + message, end=end, file=sys.stderr, flush=True)


def _agrees(status: Status) -> bool:
    return sys.stdin.isatty() and typer.confirm(f"\n{expert_warning(status)} Go on?", err=True)


@contextmanager
def _stopping_gently(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C waits for the answers that are already being paid for. A second does not."""

    def restore() -> None:
        for number, handler in zip(_SIGNALS, before, strict=True):
            signal.signal(number, handler)

    def handle(*_: object) -> None:
        restore()
        stop()
        _say("Stopping once the calls in flight are recorded. Press Ctrl-C again to drop them.")

    before = [signal.signal(number, handle) for number in _SIGNALS]
    try:
        yield
    finally:
        restore()
