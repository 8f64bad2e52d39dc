"""Money as whole units of 10^-12, so that sums are exact even at per-token prices."""

from __future__ import annotations

from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING

from labelsure.errors import InputError

if TYPE_CHECKING:
    from labelsure.arrays import Ints

UNIT = 10**12
MAX_PRICE = 9_000_000  # one answer's price must fit 64 bits


def to_units(amount: object, what: str = "An amount") -> int:
    try:
        exact = Decimal(str(amount))
    except InvalidOperation:
        raise InputError(f"{what} must be a number, such as 0.05, not {amount!r}.") from None
    if not exact.is_finite() or exact < 0:
        raise InputError(f"{what} must be a finite number, 0 or more, not {amount!r}.")
    return round(exact * UNIT)


def price_to_units(price: object, what: str = "A price") -> int:
    units = to_units(price, what)
    if units > MAX_PRICE * UNIT:
        raise InputError(f"{what} can be at most {MAX_PRICE:,}, not {price!r}. State prices in a larger currency unit.")
    return units


def to_float(units: int) -> float:
    return int(units) / UNIT


def to_decimal(units: int) -> Decimal:
    return Decimal(int(units)) / UNIT


def total(units: Ints) -> int:
    """Add up exactly. NumPy's own sum would wrap around at about nine million."""
    if int(units.max(initial=0)) * len(units) < 2**63:
        return int(units.sum())
    return (int((units >> 31).sum()) << 31) + int((units & (2**31 - 1)).sum())


def fitting(prices: Ints, room: int | None) -> int:
    """How many of these, from the first on, fit in the room. None is no limit."""
    if room is None or total(prices) <= room:
        return len(prices)
    return int((prices.cumsum(dtype=object) <= room).sum())


def show(amount: float) -> str:
    """Write an amount with two decimals, or three significant digits if it is smaller than 1."""
    decimals = max(2, 2 - Decimal(amount).adjusted()) if amount else 2
    whole, fraction = f"{amount:,.{decimals}f}".split(".")
    return f"{whole}.{fraction.rstrip('0').ljust(2, '0')}"
