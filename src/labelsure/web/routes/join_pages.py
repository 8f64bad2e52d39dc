"""The page of an open invitation."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from labelsure.errors import InputError
from labelsure.job import money
from labelsure.job.names import service_of
from labelsure.web import forms
from labelsure.web.routes.context import context_of
from labelsure.web.routes.pages import remember, render, sign_in
from labelsure.web.services.joining import JoinRefusal

router = APIRouter(prefix="/join/{key}", include_in_schema=False)


@router.get("")
def invitation(request: Request, key: str) -> Response:
    context, participant = context_of(request), _prolific_id(request)
    invitation = context.invitation(key)
    place = context.joining.place(key, invitation, _nonces(request), participant)
    refusal = None if place else context.joining.refusal(invitation, participant)
    # The worker's key is derived from this, so the same browser can always find its way back.
    nonce = request.cookies.get("nonce") or forms.new_nonce()
    page = _page(request, key, participant=participant or "", place=place, refusal=refusal)
    return remember(request, page, "nonce", nonce, request.url.path)


@router.post("")
def join(
    request: Request, key: str, participant: Annotated[str, Form()], correct: Annotated[bool, Form()] = False
) -> Response:
    context, participant, nonces = context_of(request), participant.strip(), _nonces(request)
    invitation, typed = context.invitation(key), participant != _prolific_id(request)
    # A browser keeps its one place whatever is typed, but can be shared by people whom Prolific tells apart.
    place = context.joining.place(key, invitation, nonces, None if typed else participant)
    try:
        if typed and (correct or not place) and not service_of(participant):
            raise InputError("That is not an email address, nor a Prolific id of 24 letters and digits. Check it.")
        if not nonces:
            raise InputError("This page needs cookies to keep your place. Allow them, and open your link again.")
        if place and correct:
            context.joining.correct_address(place, participant)
        form = forms.Join(participant=participant, nonce=nonces[0])
        admitted = place.key if place else context.joining.join(key, invitation, form)
    except InputError as error:
        refusal = None if place else context.joining.refusal(invitation, None)
        return _page(request, key, 400, participant=participant, place=place, refusal=refusal, problem=str(error))
    if isinstance(admitted, JoinRefusal):
        return _page(request, key, participant=participant, refusal=admitted)
    return sign_in(request, admitted)


def _page(request: Request, key: str, status: int = 200, **values: Any) -> Response:
    context = context_of(request)
    invitation = context.invitation(key)
    return render(
        "join",
        status,
        invitation=invitation,
        price=money.to_float(invitation.price),
        currency=context.campaign.config.currency,
        from_prolific=_prolific_id(request) is not None,
        **{"place": None, "problem": None} | values,
    )


def _prolific_id(request: Request) -> str | None:
    """None if the placeholder was not filled in."""
    given = request.query_params.get("PROLIFIC_PID", "")
    return given if re.fullmatch(r"[A-Za-z0-9]{1,64}", given) else None


def _nonces(request: Request) -> list[str]:
    """Secrets that tell who this is. Prolific's id of the submission does so in any browser."""
    found = (
        request.query_params.get("SESSION_ID", "") if _prolific_id(request) else "",
        request.cookies.get("nonce", ""),
    )
    return [nonce for nonce in found if re.fullmatch(r"[\w-]{22,64}", nonce)]
