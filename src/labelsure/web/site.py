"""What the routes share."""

import asyncio
from typing import NamedTuple

from fastapi import HTTPException, Request, Response
from fastapi.responses import FileResponse

from labelsure.errors import InputError
from labelsure.live.campaign import LiveCampaign
from labelsure.live.control import roster
from labelsure.web import forms
from labelsure.web.clerk import Clerk
from labelsure.web.guard import Rates
from labelsure.web.keys import REQUESTER, Holder, Invitation, Keys
from labelsure.web.overview import Overseer
from labelsure.web.reception import Reception
from labelsure.web.work import Work
from labelsure.web.workroom import Workroom

_SECONDS_TO_WAIT = 3


class Site:
    """`url` is the address that people use, where that is not the requester's own."""

    def __init__(self, campaign: LiveCampaign, url: str | None) -> None:
        self.campaign, self.url = campaign, url
        self.keys = Keys(campaign)
        self.workroom, self.overseer = Workroom(campaign, self.keys), Overseer(campaign, self.keys)
        self.reception = Reception(campaign, self.keys, self.workroom)
        self.clerk, self._rates = Clerk(campaign), Rates()
        with campaign.reading() as state:
            self.labels = state.job_spec.classes

    def holder(self, key: str) -> Holder:
        holder = self.keys.holder(key)
        self._rates.count(holder.digest if holder else None)
        if holder is None:
            raise HTTPException(401, self.keys.why_refused(key), {"WWW-Authenticate": "Bearer"})
        return holder

    def invitation(self, key: str) -> Invitation:
        invitation = self.keys.invitation(key)
        self._rates.count(invitation.digest if invitation else None)
        if invitation is None:
            raise HTTPException(401, self.keys.why_refused(key), {"WWW-Authenticate": "Bearer"})
        return invitation


class Caller(NamedTuple):
    """Someone whose key is good."""

    site: Site
    holder: Holder
    key: str
    url: str

    @classmethod
    def of(cls, request: Request, key: str, *, requester: bool) -> "Caller":
        holder = (site := site_of(request)).holder(key)
        if (holder.name == REQUESTER) != requester:
            raise HTTPException(403, f"This needs {'the requester' if requester else 'a worker'}'s key.")
        return cls(site, holder, key, url_of(request) if requester else "")

    def link(self, key: str) -> str:
        """A browser never sends what follows the #, so no proxy can log it."""
        return f"{self.url}/#{key}"

    def invitation_link(self, key: str) -> str:
        return f"{self.url}/join/{key}"

    async def look(self, wait: bool) -> Work:
        """With `wait`, a person who has no work is kept for a few seconds, or until some comes."""
        workroom, name = self.site.workroom, self.holder.name
        work = await asyncio.to_thread(workroom.arrive, name)
        if not wait or work.state not in ("waiting", "paused"):
            return work
        for _ in range(10 * _SECONDS_TO_WAIT):
            await asyncio.sleep(0.1)
            if name in workroom.called:
                break
        return await asyncio.to_thread(workroom.arrive, name)

    async def answer(self, form: forms.Answer) -> Work:
        workroom, name = self.site.workroom, self.holder.name
        return await self.site.clerk.commit(lambda: workroom.look(name, workroom.answer(name, form)))

    def allow_expert(self, form: forms.AllowExpert) -> None:
        with self.site.campaign.writing() as change:
            # After an agreement this may be a repeat, which changes nothing.
            if not self.site.campaign.allow_expert(form.tasks) and not change.state.controls.expert_tasks:
                raise InputError("No work for the expert is held back now, so there is nothing to agree to.")

    def set_address(self, form: forms.Address) -> None:
        with self.site.campaign.writing() as change:
            roster.set_address(change, self.site.campaign.config, form.name, form.pay_to)

    def image(self, task: int) -> Response:
        if path := self.site.workroom.image(self.holder.name, task):
            return FileResponse(path, headers={"Content-Security-Policy": "sandbox"})  # an SVG can hold scripts
        raise HTTPException(404, "Your task has no such image.")


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def url_of(request: Request) -> str:
    return site_of(request).url or str(request.base_url).rstrip("/")
