"""Vectors on disk, by a hash of their text. SQLite keeps them whole through a crash, and among processes."""

import hashlib
import os
import sqlite3
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from labelsure.job.content import Vectors

_KEYS_AT_ONCE = 500
_SECONDS_TO_WAIT = 60  # for another process's write


class VectorCache:
    """One that cannot be used gives a warning and holds nothing, since all of it can be made again."""

    def __init__(self, fingerprint: str) -> None:
        home = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
        self._path = home / "labelsure" / f"vectors-{fingerprint}.sqlite"
        self._database: sqlite3.Connection | None = None
        with self._or_doing_without():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # a vector hints at its text
            self._database = sqlite3.connect(self._path, timeout=_SECONDS_TO_WAIT)
            self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")

    def get(self, texts: Sequence[str]) -> dict[str, Vectors]:
        found: dict[str, Vectors] = {}
        if self._database:
            with self._or_doing_without():
                for start in range(0, len(texts), _KEYS_AT_ONCE):
                    key_to_text = {_key(text): text for text in texts[start : start + _KEYS_AT_ONCE]}
                    query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(key_to_text))})"
                    for key, vector in self._database.execute(query, list(key_to_text)):
                        found[key_to_text[key]] = np.frombuffer(vector, "<f4")
        return found

    def put(self, text_to_vector: Mapping[str, Vectors]) -> None:
        rows = [(_key(text), vector.astype("<f4").tobytes()) for text, vector in text_to_vector.items()]
        if self._database:
            with self._or_doing_without(), self._database:
                self._database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    @contextmanager
    def _or_doing_without(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.close()
            step = "Delete that file, or set XDG_CACHE_HOME to another folder."
            warnings.warn(f"Vectors are not being kept in {self._path}: {error}. {step}", stacklevel=1)


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
