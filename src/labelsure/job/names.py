"""People's names, and the addresses at which they are paid."""

import re
import unicodedata
from typing import Literal

from labelsure.errors import InputError

Service = Literal["paypal", "prolific"]

# With the typographers' apostrophes, hyphens and middle dots, and the joiners that Persian and Indic scripts need.
_NAME_SIGNS = r" .,'+&@\-\u2018\u2019\u2010\u2011\u00b7\u30fb\u200c\u200d"
_ADDRESS_FORMS: dict[Service, str] = {
    "prolific": r"[A-Za-z0-9]{24}",
    "paypal": r"[^@]+@[\w-]+(\.[\w-]+)+|\+?[0-9]{7,15}|[2-9A-HJ-NP-Z]{13}",  # an email, a phone or a PayerID
}


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def check_name(name: str) -> str:
    """Return the name in its one form. Names become file names, and cells of payout files."""
    name = tidy_name(name)
    letters = "".join("a" if unicodedata.category(sign).startswith("M") else sign for sign in name)  # \w lacks marks
    if not re.fullmatch(rf"\w[\w{_NAME_SIGNS}]{{0,63}}", letters):
        raise InputError(
            f"{name!r} cannot be a name. Start with a letter or digit, and use up to 64 of those, "
            "spaces and . , ' - _ + & @"
        )
    return name


def check_address(address: str) -> str:
    if not re.fullmatch(r"\w[\w.+@'-]{0,253}|\+\d{5,20}", address):
        raise InputError(f"{address!r} cannot be paid. Give an email address, a phone number or a participant's id.")
    return address


def service_of(address: str | None) -> Service | None:
    """The service that can pay this address."""
    return next((service for service, form in _ADDRESS_FORMS.items() if re.fullmatch(form, address or "")), None)
