"""Numba, set up once: compiled code is cached on disk, and the one wait for it is announced."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Numba falls back to the user's cache folder if the package's own is read-only."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def compiled_step(function: _Function) -> _Function:
    """For a step of a compiled loop that creates no array. Numba then counts no references to its arguments."""
    return cast(_Function, numba.njit(cache=True, error_model="numpy", _nrt=False)(function))


class _Announcer(event.Listener):
    announced = False

    def on_start(self, event: Any) -> None:
        if not self.announced and event.data["dispatcher"].py_func.__module__.startswith("labelsure."):
            self.announced = True
            print("labelsure: compiling for this machine. This takes some seconds, and happens once.", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
