"""Showing a page, and the ways in: a private link, or an open invitation."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from labelsure import money
from labelsure.web import forms
from labelsure.web.site import Caller, site_of, url_of

router = APIRouter(include_in_schema=False)

_COOKIE_SECONDS = 90 * 24 * 3600
_TEMPLATES = Environment(
    loader=PackageLoader("labelsure.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {"money": money.show, "count": "{:,}".format}


async def _worker(request: Request) -> Caller:
    return Caller.of(request, request.cookies.get("key", ""), requester=False)


async def _requester(request: Request) -> Caller:
    return Caller.of(request, request.cookies.get("key", ""), requester=True)


Worker = Annotated[Caller, Depends(_worker)]
Requester = Annotated[Caller, Depends(_requester)]


def render(template: str, **values: Any) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values))


def go_home(caller: Caller) -> Response:
    """After a form, so that a reload does not send it again."""
    return RedirectResponse(caller.holder.home, 303)


@router.get("/")
async def door() -> Response:
    return render("door")


@router.post("/")
async def enter(request: Request, link: Annotated[str, Form()] = "") -> Response:
    return _sign_in(request, link.rpartition("#")[2].strip())


@router.get("/join/{key}")
def invitation(request: Request, key: str) -> Response:
    site = site_of(request)
    invitation = site.invitation(key)
    page = render(
        "join",
        invitation=invitation,
        price=money.to_float(invitation.price),
        currency=site.campaign.config.currency,
        participant=request.query_params.get("PROLIFIC_PID", ""),
        places_left=site.keys.places_left(invitation),
        joined="joined" in request.cookies,
    )
    # The worker's key will follow from this, so the same browser can always find its way back.
    return _remember(request, page, "nonce", request.cookies.get("nonce") or forms.new_nonce(), request.url.path)


@router.post("/join/{key}")
def join(request: Request, key: str, participant: Annotated[str, Form()]) -> Response:
    site = site_of(request)
    form = forms.Join(participant=participant, nonce=request.cookies.get("nonce", ""))
    page = _sign_in(request, site.keys.join(key, site.invitation(key), form))
    return _remember(request, page, "joined", "yes", request.url.path)


def _sign_in(request: Request, key: str) -> Response:
    home = site_of(request).holder(key).home
    return _remember(request, RedirectResponse(home, 303), "key", key, home)


def _remember(request: Request, page: Response, name: str, value: str, path: str) -> Response:
    secure = request.url.scheme == "https" or url_of(request) == f"https://{request.url.netloc}"
    page.set_cookie(name, value, _COOKIE_SECONDS, path=path, secure=secure, httponly=True, samesite="lax")
    return page
