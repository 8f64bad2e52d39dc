"""Which runner is buying which answers, so that no two buy the same.

A runner holds the lock of a numbered lease while it lives, and lists its calls in flight under that number. The lock
dies with the process, so a dead runner's requests are free at once, with no timer to wait for or to get wrong.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

import sqlalchemy as sa

from labelsure.live.storage.base import POLLING_LOCK, Lease
from labelsure.live.storage.ledger import Ledger
from labelsure.live.storage.ledger.database import Lock
from labelsure.live.storage.ledger.schema import claims

# Built once, since each call waits for these before the next can start.
_OTHERS = claims.select().where(claims.c.seat != sa.bindparam("own"))
_RELIST = claims.update().where(claims.c.seat == sa.bindparam("own"))


class _LedgerLease(Lease):
    def __init__(self, ledger: Ledger, number: int, lock: Lock, connection: Callable[[], sa.Connection]) -> None:
        self._ledger, self._number, self._lock, self._connection = ledger, number, lock, connection
        self._listed: set[int] | None = None

    def others(self) -> set[int]:
        rows = self._connection().execute(_OTHERS, {"own": self._number})
        return {request for _, requests in rows for request in requests}

    def claim(self, requests: set[int]) -> None:
        if requests != self._listed:
            self._lock.confirm()
            if not self._connection().execute(_RELIST, {"own": self._number, "requests": sorted(requests)}).rowcount:
                self._connection().execute(claims.insert(), {"seat": self._number, "requests": sorted(requests)})
            self._listed = requests

    def clear_dead(self) -> list[int]:
        lost = []
        for number, requests in self._connection().execute(claims.select()).all():
            if self._is_dead(number):
                self._connection().execute(claims.delete().where(claims.c.seat == number))
                lost += requests
        return lost

    def _is_dead(self, number: int) -> bool:
        if number == self._number:
            return self._listed is None  # then the list is that of the lease's last holder
        with self._ledger.lock(number) as lock:
            return lock.taken


@contextmanager
def take_lease(ledger: Ledger, connection: Callable[[], sa.Connection]) -> Iterator[Lease]:
    for number in count(POLLING_LOCK + 1):
        with ledger.lock(number) as lock:
            if lock.taken:
                yield _LedgerLease(ledger, number, lock, connection)
                return
