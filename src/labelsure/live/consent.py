"""How much the expert may be handed before the requester is asked. Their requests cannot be taken back.

All of it is read from the ledger, so that every runner holds back alike, with or without a server.
"""

import time

import sqlalchemy as sa

from labelsure.codes import Presence
from labelsure.live.book import Book
from labelsure.live.config import Config
from labelsure.live.ledger.schema import invitations, keys
from labelsure.live.session import Change

_JOINED = sa.select(sa.func.count()).where(keys.c.invitation == invitations.c.number).scalar_subquery()
_OPEN_INVITATIONS = invitations.select().where(~invitations.c.closed, invitations.c.places > _JOINED)
_CROWD = sa.select(keys.c.name, keys.c.finished, invitations.c.answers_each).where(
    keys.c.invitation == invitations.c.number
)


def expert_limit(book: Book) -> int | None:
    """On all of the expert's tasks. A budget is consent enough."""
    if book.controls.budget is not None:
        return None
    unforeseen = book.held_by_expert + max(600, len(book.terms.tasks) // 5)
    forecast = book.first_forecast.expert_tasks if book.first_forecast else unforeseen
    return int(1.5 * max(forecast, book.controls.expert_tasks)) + 100


def leftover_limit(change: Change, config: Config) -> int | None:
    """On the tasks that are left to the expert, while people who might do them are missing."""
    book = change.book
    struck_out = book.state.standing.void_from is not None  # then nobody else may do them
    if struck_out or not _people_may_come(change, config):
        return None
    return max(len(book.terms.tasks) // 5, book.controls.expert_tasks)


def nobody_is_left(change: Change) -> bool:
    """Whether it is no use to wait: the job has had workers, and none can join, bid or come back."""
    book, connection = change.book, change.connection
    if not book.has_had_workers or connection.execute(_OPEN_INVITATIONS).first():
        return False
    finished = {name for name, early, most in connection.execute(_CROWD) if early or len(book.answered(name)) >= most}
    active = (who.worker for who in book.members.values() if who.active and who.name not in finished)
    return all(worker is not None and book.presence(worker) == Presence.GONE for worker in active)


def _people_may_come(change: Change, config: Config) -> bool:
    book, since = change.book, time.time() - 3600 * config.expire_hours
    if (config.ceiling is not None or book.controls.served) and not book.has_had_workers:  # none is invited yet
        return True
    if book.invited_at > since and any(who.active and who.worker is None for who in book.members.values()):
        return True
    if change.connection.execute(_OPEN_INVITATIONS).first():
        return True
    linked = map(book.members.get, change.connection.scalars(sa.select(keys.c.name)))
    people = [who for who in linked if who]
    if book.state.round == 0 and not all(who.listed for who in people):  # the first invitee may just be too dear
        return True
    codes = [who.worker for who in people if who.worker is not None]
    return any(book.presence(code) == Presence.AWAY and book.active_at[code] > since for code in codes)
