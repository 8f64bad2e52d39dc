"""People's names, and the addresses at which they are paid."""

import re
import unicodedata

from labelsure.errors import InputError


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def check_name(name: str) -> str:
    """Return the name in its one form. Names become file names, and cells of payout files."""
    name = tidy_name(name)
    letters = "".join("a" if unicodedata.category(sign).startswith("M") else sign for sign in name)  # \w lacks marks
    if not re.fullmatch(r"\w([\w .@'-]{0,62}\w)?", letters):
        raise InputError(
            f"{name!r} cannot be a name. Use up to 64 letters and digits, with spaces or . @ ' _ - between them."
        )
    return name


def check_address(address: str) -> str:
    if not re.fullmatch(r"\w[\w.+@'-]{0,253}|\+\d{5,20}", address):
        raise InputError(f"{address!r} cannot be paid. Give an email address, a phone number or a participant's id.")
    return address
