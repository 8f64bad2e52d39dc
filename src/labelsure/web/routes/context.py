"""What the routes share."""

import asyncio
from typing import NamedTuple

from fastapi import HTTPException, Request, Response
from fastapi.responses import FileResponse

from labelsure.errors import InputError
from labelsure.live.campaign import LiveCampaign
from labelsure.live.control import roster
from labelsure.web import forms
from labelsure.web.routes.guard import RateLimiter
from labelsure.web.services.group_commit import GroupCommit
from labelsure.web.services.joining import JoinService
from labelsure.web.services.keys import REQUESTER, Invitation, KeyHolder, Keys
from labelsure.web.services.overview import OverviewService
from labelsure.web.services.working import WorkService
from labelsure.web.work import Work

_SECONDS_TO_WAIT = 3


class AppContext:
    """`url` is the address that people use, where that is not the requester's own."""

    def __init__(self, campaign: LiveCampaign, url: str | None) -> None:
        self.campaign, self.url = campaign, url
        self.keys = Keys(campaign)
        self.working, self.overviews = WorkService(campaign, self.keys), OverviewService(campaign, self.keys)
        self.joining = JoinService(campaign, self.keys, self.working)
        self.group_commit, self._limiter = GroupCommit(campaign), RateLimiter()
        with campaign.reading() as state:
            self.labels = state.job_spec.classes

    def holder(self, key: str) -> KeyHolder:
        holder = self.keys.holder(key)
        self._limiter.count(holder.digest if holder else None)
        if holder is None:
            raise HTTPException(401, self.keys.why_refused(key), {"WWW-Authenticate": "Bearer"})
        return holder

    def invitation(self, key: str) -> Invitation:
        invitation = self.keys.invitation(key)
        self._limiter.count(invitation.digest if invitation else None)
        if invitation is None:
            raise HTTPException(401, self.keys.why_refused(key), {"WWW-Authenticate": "Bearer"})
        return invitation


class Caller(NamedTuple):
    """The sender of a request, whose key is valid."""

    context: AppContext
    holder: KeyHolder
    key: str
    url: str

    @classmethod
    def of(cls, request: Request, key: str, *, requester: bool) -> "Caller":
        holder = (context := context_of(request)).holder(key)
        if (holder.name == REQUESTER) != requester:
            raise HTTPException(403, f"This needs {'the requester' if requester else 'a worker'}'s key.")
        url = (context.url or str(request.base_url).rstrip("/")) if requester else ""
        return cls(context, holder, key, url)

    def link(self, key: str) -> str:
        """A browser never sends what follows the #, so no proxy can log it."""
        return f"{self.url}/#{key}"

    def invitation_link(self, key: str) -> str:
        return f"{self.url}/join/{key}"

    async def current(self, wait: bool) -> Work:
        """With `wait`, this is a long poll: with no work, the reply waits a few seconds for some."""
        working, name = self.context.working, self.holder.name
        work = await asyncio.to_thread(working.arrive, name)
        if not wait or work.state not in ("waiting", "paused"):
            return work
        for _ in range(10 * _SECONDS_TO_WAIT):
            await asyncio.sleep(0.1)
            if name in working.with_work:
                break
        return await asyncio.to_thread(working.arrive, name)

    async def answer(self, form: forms.Submission) -> Work:
        working, name = self.context.working, self.holder.name
        return await self.context.group_commit.commit(lambda: working.current(name, working.answer(name, form)))

    def allow_expert(self, form: forms.AllowExpert) -> None:
        with self.context.campaign.writing() as change:
            # After an agreement this may be a repeat, which changes nothing.
            if not self.context.campaign.allow_expert(form.tasks) and not change.state.controls.expert_tasks:
                raise InputError("No work for the expert is held back now, so there is nothing to agree to.")

    def set_address(self, form: forms.Address) -> None:
        with self.context.campaign.writing() as change:
            roster.set_address(change, self.context.campaign.config, form.name, form.pay_to)

    def image(self, task: int) -> Response:
        if path := self.context.working.image(self.holder.name, task):
            return FileResponse(path, headers={"Content-Security-Policy": "sandbox"})  # an SVG can hold scripts
        raise HTTPException(404, "Your task has no such image.")


def context_of(request: Request) -> AppContext:
    context: AppContext = request.app.state.context
    return context
