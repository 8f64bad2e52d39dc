"""The classes of a job, and how an answer is matched to one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable

from labelsure.errors import InputError

MAX_LABELS = 30_000


def spelling(label: object) -> str:
    """What is left of a label without extra spaces, letter case or width, a full stop, or a spreadsheet's ".0"."""
    text = re.sub("[\uff01-\uff5e]", lambda wide: unicodedata.normalize("NFKC", wide[0]), str(label))
    text = unicodedata.normalize("NFC", " ".join(text.split())).casefold()
    return text.partition(".")[0] if re.fullmatch(r"-?\d+\.0+|\w[^.]*\.", text) else text


class Labels:
    """Declared labels. Other spellings of one match it, unless they could mean two."""

    def __init__(self, labels: Iterable[Hashable]) -> None:
        self.names = list(labels)
        if isinstance(labels, str) or not 2 <= len(self.names) <= MAX_LABELS:
            raise InputError(f"labels must list from 2 to {MAX_LABELS:,} classes, such as ['spam', 'ham'].")
        if any(name is None or not isinstance(name, Hashable) or not spelling(name) for name in self.names):
            raise InputError("A label must be a text or a number, and cannot be None or blank: those mean a skip.")
        self.exact = {name: code for code, name in enumerate(self.names)}
        if len(self.exact) < len(self.names):
            raise InputError(f"The label {Counter(self.names).most_common(1)[0][0]!r} is listed twice. List it once.")
        self._loose: dict[str, int] = {}
        for form in (spelling, _trimmed):
            uses = Counter(map(form, self.names))
            self._loose |= {form(name): code for name, code in self.exact.items() if uses[form(name)] == 1}

    def __len__(self) -> int:
        return len(self.names)

    def code(self, label: object) -> int | None:
        if isinstance(label, Hashable) and label in self.exact:
            return self.exact[label]
        return self._loose.get(_trimmed(label), self._loose.get(spelling(label)))

    def __str__(self) -> str:
        return ", ".join(map(repr, self.names[:8])) + (", ..." if len(self.names) > 8 else "")


def _trimmed(label: object) -> str:
    return str(label).strip()
