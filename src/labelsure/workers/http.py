"""What LLM endpoints and Label Studio share: keys from the environment, and errors that never show one."""

import os

from labelsure.errors import InputError


def read_key(variable: str | None, name: str) -> str | None:
    if variable is None:
        return None
    key = os.environ.get(variable, "").strip()
    if not key or not key.isascii() or not key.isprintable():
        raise InputError(f"The environment variable {variable} does not hold a key. Set it to the key for {name!r}.")
    return key


def quoted(text: object, key: str | None) -> str:
    """Another program's words, short, on one line, and without the key, which some servers repeat."""
    words = str(text).replace(key, "[key]") if key else str(text)
    return repr(" ".join(words.split())[:300])
