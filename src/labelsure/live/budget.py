"""Whether a campaign's budget has room for its open requests."""

from labelsure.live.book import Book


def over_budget(book: Book) -> bool:
    """True only if the budget was lowered after requests were made."""
    budget = book.controls.budget
    return budget is not None and book.state.reserved > max(0, budget - book.state.spent)
