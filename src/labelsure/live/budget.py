"""Whether a campaign's budget has room for more work.

Open requests are made only within the budget. They can pass it later: if it is lowered, if they are priced again, or
if failed calls use it up. People may already hold theirs, so those keep their place. Calls share the rest.
"""

from labelsure import money
from labelsure.codes import EXPERT
from labelsure.live.book import Book
from labelsure.live.records import PEOPLE


def over_budget(book: Book) -> bool:
    """Whether the open requests no longer fit, and no call can be made that might free a part of their reserves."""
    if (left := _left(book)) is None or book.state.reserved <= left:
        return False
    room, prices = left - _owed_to_people(book), book.state.requests.rows.price
    waiting = map(book.waiting, _workers(book, people=False))
    return not any(len(ids) and int(prices[ids].min()) <= room for ids in waiting)


def room_for_calls(book: Book, in_flight: set[int]) -> int | None:
    """The most that new calls may cost, while any runner has these requests in flight. None without a budget."""
    if (left := _left(book)) is None:
        return None
    owed = _owed_to_people(book) if book.state.reserved > left else 0  # else each request has its own room
    return left - owed - money.total(book.state.requests.rows.price[list(in_flight)])


def kinds(book: Book) -> dict[int, str]:
    """The kind of each worker, and of the expert."""
    return {EXPERT: book.expert.kind} | {worker: member.kind for worker, member in book.workers.items()}


def _left(book: Book) -> int | None:
    return None if book.controls.budget is None else max(0, book.controls.budget - book.state.spent)


def _owed_to_people(book: Book) -> int:
    prices = book.state.requests.rows.price
    return sum(money.total(prices[book.waiting(worker)]) for worker in _workers(book, people=True))


def _workers(book: Book, *, people: bool) -> list[int]:
    return [worker for worker, kind in kinds(book).items() if (kind in PEOPLE) == people]
