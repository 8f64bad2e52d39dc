"""Amounts as people write them."""

import re
from decimal import Decimal

from labelsure.errors import InputError

_AMOUNT = re.compile(r"(?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3})?(\+?[\d.,]*\d\.?(?:[eE][-+]?\d{1,3})?)(?:[$€£¥₹]|[A-Z]{3})?")


def amount(text: str, decimal: str | None) -> Decimal:
    """Read "0.05", "0,05", "$1,200.50" or "2E-04" exactly. Refuse "1,250" unless the decimal mark is known."""
    if not (match := _AMOUNT.fullmatch(re.sub(r"[\s'\u2019]", "", text))):
        raise InputError("{} is not an amount. Write a number, 0 or more, such as 0.05.")
    values = {mark: value for mark in decimal or ".," if (value := _read(match[1], mark)) is not None}
    if not values:
        raise InputError(f"{{}} is not a number. Write one such as 0{decimal or '.'}05.")
    if len(set(values.values())) > 1:
        raise InputError(f"{{}} could be {values[',']} or {values['.']}. Pass --decimal ',' or --decimal '.'.")
    return values.popitem()[1]


def _read(number: str, mark: str) -> Decimal | None:
    group = "," if mark == "." else "."
    if not re.fullmatch(rf"\+?(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{mark}]\d*)?([eE].*)?", number):
        return None
    return Decimal(number.replace(group, "").replace(mark, "."))
