"""Showing a page, and signing in by a private link."""

from decimal import Decimal
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from labelsure.job import money
from labelsure.web import forms
from labelsure.web.routes import choices
from labelsure.web.routes.context import Caller, context_of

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


def _exact(price: float) -> str:
    """A price that is promised to someone is never rounded."""
    whole, _, fraction = f"{Decimal(str(price)):,f}".partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(2, '0')}"


_TEMPLATES.filters |= {"money": money.show, "exact": _exact, "count": "{:,}".format}
_TEMPLATES.globals |= {"choices": choices, "new_nonce": forms.new_nonce}


async def _worker(request: Request) -> Caller:
    return Caller.of(request, request.cookies.get("key", ""), requester=False)


async def _requester(request: Request) -> Caller:
    return Caller.of(request, request.cookies.get("key", ""), requester=True)


WorkerCaller = Annotated[Caller, Depends(_worker)]
RequesterCaller = Annotated[Caller, Depends(_requester)]


def render(template: str, code: int = 200, /, **values: Any) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values), code)


def go_home(caller: Caller, **query: object) -> Response:
    """After a form, so that a reload does not send it again."""
    text = urlencode({name: value for name, value in query.items() if value is not None})
    return RedirectResponse(f"{caller.holder.home}?{text}" if text else caller.holder.home, 303)


@router.get("/")
async def sign_in_page() -> Response:
    return render("sign-in")


@router.post("/")
async def use_link(request: Request, link: Annotated[str, Form()] = "") -> Response:
    return sign_in(request, link.rpartition("#")[2].strip())


def sign_in(request: Request, key: str) -> Response:
    home = context_of(request).holder(key).home
    return remember(request, RedirectResponse(home, 303), "key", key, home)


def remember(request: Request, page: Response, name: str, value: str, path: str) -> Response:
    secure = request.url.scheme == "https"
    page.set_cookie(name, value, _COOKIE_SECONDS, path=path, secure=secure, httponly=True, samesite="lax")
    return page
