"""The page of a worker or the expert."""

import asyncio
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Form, Response

from labelsure.web import forms
from labelsure.web.routes import choices
from labelsure.web.routes.context import Caller
from labelsure.web.routes.pages import WorkerCaller, go_home, render
from labelsure.web.work import NOTICES, Notice

router = APIRouter(prefix="/work/{home}", include_in_schema=False)

_Task = Annotated[int, Form()]
_Undo = Annotated[bool, Form()]


@router.get("/")
async def work(
    caller: WorkerCaller,
    wait: bool = False,
    undo: bool = False,
    notice: Notice | None = None,
    task: int = -1,
    typed: str = "",
) -> Response:
    """`typed` is part of a label for `task`."""
    working = caller.context.working
    work = await (asyncio.to_thread(working.previous, caller.holder.name) if undo else caller.current(wait))
    if typed and not (work.task and work.task.id == task):
        typed, notice = "", "locked" if undo else "withdrawn"
    matches = choices.matching(typed, work.task.labels) if typed and work.task else []
    if notice:
        work = replace(work, notice=NOTICES[notice])
    return render("work", work=work, labels=caller.context.labels.exact, typed=typed, matches=matches)


@router.post("/answer")
async def answer(caller: WorkerCaller, task: _Task, label: Annotated[str, Form()], undo: _Undo = False) -> Response:
    if caller.context.labels.code(label) is None:
        return go_home(caller, task=task, typed=label[:200], undo=undo or None)
    return await _record(caller, task, label, undo)


@router.post("/skip")
async def skip(caller: WorkerCaller, task: _Task, undo: _Undo = False) -> Response:
    return await _record(caller, task, None, undo)


@router.post("/undo")
def undo(caller: WorkerCaller) -> Response:
    undone = caller.context.working.undo(caller.holder.name).state == "undo"
    return go_home(caller, undo=True) if undone else go_home(caller, notice="locked")


@router.post("/bid")
def bid(caller: WorkerCaller, form: Annotated[forms.Bid, Form()]) -> Response:
    caller.context.working.bid(caller.holder.name, form)
    return go_home(caller)


@router.post("/finish")
def finish(caller: WorkerCaller) -> Response:
    caller.context.working.finish(caller.holder.name)
    return go_home(caller)


@router.get("/image/{task}")
def image(caller: WorkerCaller, task: int) -> Response:
    return caller.image(task)


async def _record(caller: Caller, task: int, label: str | None, undo: bool) -> Response:
    working, form = caller.context.working, forms.Submission(task=task, label=label, grace=True)
    record = working.correct if undo else working.answer
    return go_home(caller, notice=await caller.context.group_commit.commit(lambda: record(caller.holder.name, form)))
