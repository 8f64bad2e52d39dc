"""The requester's page, and its forms."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from labelsure import money
from labelsure.web import downloads, forms
from labelsure.web.pages import Requester, go_home, render

router = APIRouter(prefix="/requester/{home}", include_in_schema=False)


@router.get("/")
def overview(caller: Requester) -> Response:
    site, ceiling = caller.site, caller.site.campaign.config.ceiling
    return render(
        "overview",
        title=site.campaign.folder.resolve().name,
        charts=site.overseer.estimates().charts,
        ceiling=None if ceiling is None else money.to_float(ceiling),
        nonce=forms.new_nonce(),
        **vars(site.overseer.overview()),
    )


@router.post("/invite")
def invite(caller: Requester, form: Annotated[forms.Invite, Form()]) -> Response:
    return render("link", name=form.name, link=caller.link(caller.site.keys.invite(caller.key, form)))


@router.post("/link")
def link(caller: Requester, form: Annotated[forms.Link, Form()]) -> Response:
    return render("link", name=form.name, link=caller.link(caller.site.keys.link(caller.key, form)))


@router.post("/revoke")
def revoke(caller: Requester, name: Annotated[str, Form()]) -> Response:
    caller.site.keys.revoke(name)
    return go_home(caller)


@router.post("/open-invitation")
def open_invitation(caller: Requester, form: Annotated[forms.OpenInvitation, Form()]) -> Response:
    return render("link", name=None, link=caller.invitation_link(caller.site.keys.open_invitation(caller.key, form)))


@router.post("/close-invitation")
def close_invitation(caller: Requester, form: Annotated[forms.Close, Form()]) -> Response:
    caller.site.keys.close_invitation(form.number)
    return go_home(caller)


@router.post("/pause")
def pause(caller: Requester, form: Annotated[forms.Pause, Form()]) -> Response:
    caller.site.campaign.pause(form.paused)
    return go_home(caller)


@router.post("/allow-expert")
def allow_expert(caller: Requester) -> Response:
    caller.site.campaign.allow_expert()
    return go_home(caller)


@router.get("/export/{file}")
def export(caller: Requester, file: downloads.File) -> Response:
    return downloads.export(caller.site.campaign, file)


@router.post("/pay")
def pay(caller: Requester, form: Annotated[forms.Pay, Form()]) -> Response:
    downloads.record_payout(caller.site.campaign, form.number)
    return go_home(caller)


@router.get("/payouts/{number}/{layout}")
def payout(caller: Requester, number: int, layout: downloads.Layout) -> Response:
    return downloads.payout(caller.site, number, layout)
