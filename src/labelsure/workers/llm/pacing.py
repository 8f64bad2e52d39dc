"""When an endpoint may be called again. One of these is shared by all the calls to it."""

import math
import random
import time

from labelsure.workers.base import UnreachableError

_LONGEST_WAIT = 300  # seconds; an endpoint that asks for more is set aside
_LONGEST_BACKOFF = 15
_QUOTA_SECONDS = 90  # a per-minute quota must have let a call through by then


class Pacing:
    def __init__(self, url: str) -> None:
        self._url = url
        self._not_before = -math.inf
        self._limited_since = self._limited_at = -math.inf

    def pause(self, failures: int) -> float:
        """The seconds to wait before a call that has failed so many times."""
        if (asked := self._not_before - time.monotonic()) > _LONGEST_WAIT:
            raise UnreachableError(f"{self._url} asks us to wait {asked / 60:,.0f} minutes")
        backoff = min(_LONGEST_BACKOFF, 0.25 * 2.0 ** min(failures, 10)) * random.uniform(0.5, 1)
        return max(asked, backoff if failures else 0)

    def hold(self, seconds: float) -> None:
        if seconds:
            self._not_before = max(self._not_before, time.monotonic() + seconds)

    def wait_for_quota(self) -> bool:
        """Note that a call met a quota, and say whether it is still worth waiting for."""
        now = time.monotonic()
        if now > self._limited_at + _LONGEST_BACKOFF + _QUOTA_SECONDS:
            self._limited_since = now
        self._limited_at = max(now, self._not_before)
        return now < self._limited_since + _QUOTA_SECONDS

    def answered(self) -> None:
        self._limited_at = -math.inf
