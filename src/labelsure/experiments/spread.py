"""Running independent jobs on this machine's cores or on a Dask cluster."""

import logging
import multiprocessing
import operator
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

from labelsure.errors import InputError, LabelsureError, needs_extra

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

_WORTH_A_POOL = 3.0  # seconds of work; starting processes and loading compiled code in them takes about half of it
_CONNECT_SECONDS = 10
_log = logging.getLogger(__name__)
_work: Callable[[Any], Any]  # in a pool's process: sent once, since it may hold a large table


def spread(
    work: Callable[[_Job], _Result], jobs: Sequence[_Job], *, processes: int | None = None, scheduler: str | None = None
) -> Iterator[_Result]:
    """Yield `work(job)` for each job, in order. Both must pickle, and a job must carry its own seed.

    Unless `processes` or a `scheduler` is given, work starts here, and moves to all cores once it proves to be long.
    """
    if scheduler is not None:
        yield from _on_cluster(work, jobs, scheduler)
        return
    done = 0
    if processes is None:
        start = time.perf_counter()
        while done < len(jobs):
            yield work(jobs[done])
            done += 1
            elapsed = time.perf_counter() - start
            if min(elapsed, elapsed / done * (len(jobs) - done)) > _WORTH_A_POOL:
                break
    processes = min(processes or _cores(), len(jobs) - done)
    yield from _in_pool(work, jobs[done:], processes) if processes > 1 else map(work, jobs[done:])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_pool(work: Callable[[_Job], _Result], jobs: Sequence[_Job], processes: int) -> Iterator[_Result]:
    _log.info("Spreading %d jobs over %d processes", len(jobs), processes)
    context = multiprocessing.get_context("spawn")  # Polars' threads do not survive a fork
    with ProcessPoolExecutor(processes, context, initializer=_keep, initargs=(work,)) as pool:
        try:
            yield from pool.map(_do, jobs)
        except BrokenExecutor:
            raise LabelsureError("A run's process died, perhaps for lack of memory. Try fewer --processes.") from None


def _keep(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work


def _do(job: Any) -> Any:
    return _work(job)


def _on_cluster(work: Callable[[_Job], _Result], jobs: Sequence[_Job], scheduler: str) -> Iterator[_Result]:
    with needs_extra("cluster"):
        import distributed

    connect: Any = distributed.Client
    try:
        client = connect(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). Give the address that `dask scheduler` prints, "
            "such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        shared = client.scatter(work, hash=False)
        for future in [client.submit(operator.call, shared, job, pure=False) for job in jobs]:
            yield future.result()
