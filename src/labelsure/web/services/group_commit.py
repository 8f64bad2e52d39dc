"""Answers that arrive together are committed in one transaction, since each commit waits for the disk."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from labelsure.errors import InputError
from labelsure.live.campaign import LiveCampaign

_Result = TypeVar("_Result")


class GroupCommit:
    def __init__(self, campaign: LiveCampaign) -> None:
        self._campaign = campaign
        self._lock = asyncio.Lock()
        self._next: tuple[list[Callable[[], Any]], asyncio.Task[list[Any]]] | None = None

    async def commit(self, job: Callable[[], _Result]) -> _Result:
        """Return the job's result once it is on disk. A job that raises InputError must have changed nothing."""
        if self._next is None:
            jobs: list[Callable[[], Any]] = []
            self._next = jobs, asyncio.create_task(self._flush(jobs))
        jobs, batch = self._next
        place = len(jobs)
        jobs.append(job)
        result: _Result | InputError = (await asyncio.shield(batch))[place]
        if isinstance(result, InputError):
            raise result
        return result

    async def _flush(self, jobs: list[Callable[[], Any]]) -> list[Any]:
        async with self._lock:
            self._next = None
            return await asyncio.to_thread(self._write, jobs)

    def _write(self, jobs: list[Callable[[], Any]]) -> list[Any]:
        results = []
        with self._campaign.writing():
            for job in jobs:
                try:
                    results.append(job())
                except InputError as error:
                    results.append(error)
        return results
