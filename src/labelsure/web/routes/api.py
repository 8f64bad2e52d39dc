"""The JSON API: all that the pages do, for programs."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from labelsure.errors import InputError
from labelsure.web import forms
from labelsure.web.routes import downloads
from labelsure.web.routes.context import Caller, context_of
from labelsure.web.services.joining import JoinRefusal
from labelsure.web.services.overview import Overview
from labelsure.web.work import Work

router = APIRouter(prefix="/api")

_Bearer = Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer(description="The key in your link."))]


async def _worker(request: Request, bearer: _Bearer) -> Caller:
    return Caller.of(request, bearer.credentials, requester=False)


async def _requester(request: Request, bearer: _Bearer) -> Caller:
    return Caller.of(request, bearer.credentials, requester=True)


WorkerCaller = Annotated[Caller, Depends(_worker)]
RequesterCaller = Annotated[Caller, Depends(_requester)]


@dataclass(frozen=True)
class NewKey:
    key: str
    link: str | None = None


@router.post("/answer", tags=["worker"])
async def answer(form: forms.Submission, caller: WorkerCaller) -> Work:
    """Record an answer and get the next task. A second answer to a task changes nothing: use `correct`."""
    return await caller.answer(form)


@router.get("/work", tags=["worker"])
async def work(caller: WorkerCaller, wait: bool = False) -> Work:
    """Get your task, price and earnings. With `wait` and no task, the reply waits up to 3 seconds for one."""
    return await caller.current(wait)


@router.post("/undo", tags=["worker"])
def undo(caller: WorkerCaller) -> Work:
    """Get the task of your last answer again, if `last.may_undo`. The round then waits a little for `correct`."""
    return caller.context.working.undo(caller.holder.name)


@router.post("/correct", tags=["worker"])
def correct(form: forms.Submission, caller: WorkerCaller) -> Work:
    """Replace an answer that has not been used yet. It is paid once."""
    working, name = caller.context.working, caller.holder.name
    return working.current(name, working.correct(name, form))


@router.post("/bid", tags=["worker"])
def bid(form: forms.Bid, caller: WorkerCaller) -> Work:
    """Name the least that you accept for an answer. A second bid changes nothing."""
    return caller.context.working.bid(caller.holder.name, form)


@router.post("/finish", tags=["worker"])
def finish(caller: WorkerCaller) -> Work:
    """Stop early and get the completion code, if `may_finish`."""
    return caller.context.working.finish(caller.holder.name)


@router.get("/image/{task}", tags=["worker"], response_class=Response)
def image(task: int, caller: WorkerCaller) -> Response:
    """Get the image of your current task, or of your last."""
    return caller.image(task)


@router.post("/join", tags=["worker"])
def join(form: forms.Join, request: Request, bearer: _Bearer) -> NewKey:
    """Exchange an open invitation's key for a worker's."""
    context, key = context_of(request), bearer.credentials
    admitted = context.joining.join(key, context.invitation(key), form)
    if isinstance(admitted, JoinRefusal):
        code = f" Your completion code is {admitted.completion_code}." * bool(admitted.completion_code)
        raise InputError(f"{admitted.text}.{code}")
    return NewKey(admitted)


@router.get("/overview", tags=["requester"])
def overview(caller: RequesterCaller) -> Overview:
    """Get the progress, the spend, the workers, the invitations and the payouts."""
    return caller.context.overviews.overview()


@router.post("/invite", tags=["requester"])
def invite(form: forms.Invite, caller: RequesterCaller) -> NewKey:
    """Add a person, at a price or as a bidder."""
    key = caller.context.keys.invite(caller.key, form)
    return NewKey(key, caller.link(key))


@router.post("/link", tags=["requester"])
def link(form: forms.Link, caller: RequesterCaller) -> NewKey:
    """Make a key for a person who is in the campaign, such as the expert. Their old key stops working."""
    key = caller.context.keys.link(caller.key, form)
    return NewKey(key, caller.link(key))


@router.post("/revoke", tags=["requester"], status_code=204)
def revoke(form: forms.Revoke, caller: RequesterCaller) -> None:
    """End a person's key and pass their work on. They keep what they have earned."""
    caller.context.keys.revoke(form.name)


@router.post("/open-invitation", tags=["requester"])
def open_invitation(form: forms.OpenInvitation, caller: RequesterCaller) -> NewKey:
    """Make a link by which a crowd can join at a posted price."""
    key = caller.context.keys.open_invitation(caller.key, form)
    return NewKey(key, caller.invitation_link(key))


@router.post("/close-invitation", tags=["requester"], status_code=204)
def close_invitation(form: forms.Close, caller: RequesterCaller) -> None:
    """Let nobody else join by an open invitation."""
    caller.context.keys.close_invitation(form.number)


@router.post("/pause", tags=["requester"], status_code=204)
def pause(form: forms.Pause, caller: RequesterCaller) -> None:
    """Pause the campaign, or resume it."""
    caller.context.campaign.pause(form.paused)


@router.post("/allow-expert", tags=["requester"], status_code=204)
def allow_expert(caller: RequesterCaller, form: forms.AllowExpert | None = None) -> None:
    """Agree to the work for the expert that `expert_wanted` and `expert_cost` give. It cannot be taken back."""
    caller.allow_expert(form or forms.AllowExpert(tasks=None))


@router.get("/export/{file}", tags=["requester"], response_class=Response)
def export(file: downloads.File, caller: RequesterCaller) -> Response:
    """Get the labels, their certificate, or every answer."""
    return downloads.export(caller.context.campaign, file)


@router.post("/address", tags=["requester"], status_code=204)
def address(form: forms.Address, caller: RequesterCaller) -> None:
    """Set where a person is paid, in the files of earlier payouts too."""
    caller.set_address(form)


@router.post("/pay", tags=["requester"], status_code=204)
def pay(form: forms.Pay, caller: RequesterCaller) -> None:
    """Record what is due as a payout. No money is moved."""
    downloads.record_payout(caller.context, form)


@router.get("/payouts/{number}/{layout}", tags=["requester"], response_class=Response)
def payout(
    number: int, layout: downloads.PayoutFormat, caller: RequesterCaller, invitation: int | None = None
) -> Response:
    """Get the file of a recorded payout. `invitation` narrows it to those who joined by that one, or by none if 0."""
    return downloads.payout(caller.context, number, layout, invitation)
