"""The page of a worker or the expert."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from labelsure.web import forms
from labelsure.web.pages import Worker, go_home, render

router = APIRouter(prefix="/work/{home}", include_in_schema=False)


@router.get("/")
async def work(caller: Worker, wait: bool = False) -> Response:
    return render("work", work=await caller.look(wait))


@router.post("/answer")
async def answer(caller: Worker, task: Annotated[int, Form()], label: Annotated[str, Form()]) -> Response:
    await caller.answer(forms.Answer(task=task, label=label))
    return go_home(caller)


@router.post("/skip")
async def skip(caller: Worker, task: Annotated[int, Form()]) -> Response:
    await caller.answer(forms.Answer(task=task, label=None))
    return go_home(caller)


@router.post("/bid")
def bid(caller: Worker, form: Annotated[forms.Bid, Form()]) -> Response:
    caller.site.workroom.bid(caller.holder.name, form)
    return go_home(caller)


@router.post("/finish")
def finish(caller: Worker) -> Response:
    caller.site.workroom.finish(caller.holder.name)
    return go_home(caller)


@router.get("/image/{task}")
def image(caller: Worker, task: int) -> Response:
    return caller.image(task)
