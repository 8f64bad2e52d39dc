"""What `run` and `serve` say while they drive a campaign, and how they stop."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from labelsure.job.money import show

if TYPE_CHECKING:
    from labelsure.live.campaign import LiveCampaign
    from labelsure.live.state.status import Status

_SIGNALS = signal.SIGINT, signal.SIGTERM


def introduce(campaign: LiveCampaign) -> None:
    for note in campaign.notes:
        say(note)
    if (status := campaign.status()).phase != "done":
        most = campaign.worst_case()
        reason = "the budget" if most == status.budget else "if all who are in it now answered every task"
        say(f"The job can cost at most {show(most)} ({reason}).")
    if status.round == 0:
        say(f"The audit's secret has the SHA-256 {status.commitment}.")


class Progress:
    """One line that is rewritten on a terminal, and a line for each round in a log."""

    def __init__(self, at_expert_limit: Callable[[], None] = lambda: None) -> None:
        self._at_expert_limit, self._round = at_expert_limit, 0

    def __call__(self, status: Status) -> None:
        if sys.stderr.isatty():
            say(status.progress, end="")
        elif status.round != self._round:
            say(f"Round {status.round}: {status.progress}")
        self._round = status.round
        if status.phase == "expert-limit":
            self._at_expert_limit()


def say(message: str, end: str = "\n") -> None:
    print("\r\033[K" * sys.stderr.isatty() + message, end=end, file=sys.stderr, flush=True)


@contextmanager
def stopping_gently(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C waits for the answers that are already being paid for. A second does not."""

    def restore() -> None:
        for number, handler in zip(_SIGNALS, before, strict=True):
            signal.signal(number, handler)

    def handle(*_: object) -> None:
        restore()
        stop()
        say("Stopping once the calls in flight are recorded. Press Ctrl-C again to drop them.")

    before = [signal.signal(number, handle) for number in _SIGNALS]
    try:
        yield
    finally:
        restore()
