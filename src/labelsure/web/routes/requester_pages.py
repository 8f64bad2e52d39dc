"""The requester's page, and its forms."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from labelsure.job import money
from labelsure.live.control import roster
from labelsure.live.people import payouts
from labelsure.web import forms
from labelsure.web.routes import downloads
from labelsure.web.routes.context import AppContext, context_of
from labelsure.web.routes.pages import RequesterCaller, go_home, render

router = APIRouter(prefix="/requester/{home}", include_in_schema=False)

_TYPED_FORMS = "invite", "open-invitation", "address"


async def form_again(request: Request, status: int, problem: str) -> Response | None:
    """The form that was refused, with all that was typed. None if it has no fields to type in."""
    form = request.url.path.rpartition("/")[2]
    if request.method != "POST" or not request.url.path.startswith("/requester/") or form not in _TYPED_FORMS:
        return None
    return render(
        "form", status, form=form, sent=await request.form(), problem=problem, **_pricing(context_of(request))
    )


def _pricing(context: AppContext) -> dict[str, object]:
    config = context.campaign.config
    return {"currency": config.currency, "ceiling": None if config.ceiling is None else money.to_float(config.ceiling)}


@router.get("/")
def overview(caller: RequesterCaller) -> Response:
    context = caller.context
    return render(
        "overview",
        title=context.campaign.folder.resolve().name,
        charts=context.overviews.estimates().charts,
        sent={},
        **_pricing(context) | vars(context.overviews.overview()),
    )


@router.post("/invite")
def invite(caller: RequesterCaller, form: Annotated[forms.Invite, Form()]) -> Response:
    return render("link", name=form.name, link=caller.link(caller.context.keys.invite(caller.key, form)))


@router.post("/link")
def link(caller: RequesterCaller, form: Annotated[forms.Link, Form()]) -> Response:
    return render("link", name=form.name, link=caller.link(caller.context.keys.link(caller.key, form)))


@router.post("/revoke")
def revoke(caller: RequesterCaller, name: Annotated[str, Form()]) -> Response:
    caller.context.keys.revoke(name)
    return go_home(caller)


@router.post("/open-invitation")
def open_invitation(caller: RequesterCaller, form: Annotated[forms.OpenInvitation, Form()]) -> Response:
    link = caller.invitation_link(caller.context.keys.open_invitation(caller.key, form))
    most, currency = float(form.price * form.places * form.answers_each), caller.context.campaign.config.currency
    return render("link", name=None, link=link, most=most, currency=currency, prolific=payouts.suits_prolific(currency))


@router.post("/close-invitation")
def close_invitation(caller: RequesterCaller, form: Annotated[forms.Close, Form()]) -> Response:
    caller.context.keys.close_invitation(form.number)
    return go_home(caller)


@router.post("/pause")
def pause(caller: RequesterCaller, form: Annotated[forms.Pause, Form()]) -> Response:
    caller.context.campaign.pause(form.paused)
    return go_home(caller)


@router.post("/allow-expert")
def allow_expert(caller: RequesterCaller, tasks: Annotated[int | None, Form()] = None) -> Response:
    caller.allow_expert(forms.AllowExpert(tasks=tasks))
    return go_home(caller)


@router.get("/export/{file}")
def export(caller: RequesterCaller, file: downloads.File) -> Response:
    return downloads.export(caller.context.campaign, file)


@router.get("/address")
def address_form(caller: RequesterCaller, name: str) -> Response:
    with caller.context.campaign.reading() as state:
        pay_to = roster.address(state, caller.context.campaign.config, name)
    return render("form", form="address", sent={"name": name, "pay_to": pay_to or ""}, problem=None)


@router.post("/address")
def address(caller: RequesterCaller, form: Annotated[forms.Address, Form()]) -> Response:
    caller.set_address(form)
    return go_home(caller)


@router.post("/pay")
def pay(caller: RequesterCaller, form: Annotated[forms.Pay, Form()]) -> Response:
    downloads.record_payout(caller.context, form)
    return go_home(caller)


@router.get("/payouts/{number}/{layout}")
def payout(
    caller: RequesterCaller, number: int, layout: downloads.PayoutFormat, invitation: int | None = None
) -> Response:
    return downloads.payout(caller.context, number, layout, invitation)
