"""Numba, set up once: compiled code is cached on disk, and the one wait for it is announced."""

import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Numba falls back to the user's cache folder if the package's own is read-only."""
    return _compile(function)


def compiled_sums(function: _Function) -> _Function:
    """For long sums. Their order is left free, so that the processor can add many numbers at once."""
    return _compile(function, fastmath={"reassoc", "contract"})


def _compile(function: _Function, **options: Any) -> _Function:
    # Numba finds a cache by the function's name, and fails on an old one that mentions a class which is gone.
    function.__qualname__ += f"_{zlib.crc32(Path(function.__code__.co_filename).read_bytes()):x}"
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))


class _Announcer(event.Listener):
    announced = False

    def on_start(self, event: Any) -> None:
        if not self.announced and event.data["dispatcher"].py_func.__module__.startswith("labelsure."):
            self.announced = True
            print("labelsure: compiling for this machine. This takes some seconds, and happens once.", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
