"""Working out where a campaign stands, and whether it can go on."""

import time

import numpy as np

from labelsure import money
from labelsure.codes import EXPERT, SKIPPED, Presence, Purpose
from labelsure.engine import Stop
from labelsure.live.book import Book
from labelsure.live.budget import over_budget
from labelsure.live.config import Config
from labelsure.live.status import Phase, Status, WorkerStatus


def settled(book: Book) -> int:
    state = book.state
    done = state.expert_labels >= SKIPPED
    done[state.releases[: state.standing.final]] = True
    return int(done.sum())


def phase(book: Book, expire_hours: float) -> Phase:
    if not book.state.open and settled(book) == book.state.job.tasks:
        return Phase.DONE
    if book.controls.paused:
        return Phase.PAUSED
    if over_budget(book):
        return Phase.BUDGET
    if book.state.open:
        return Phase.WAITING
    if book.stopped:
        return Phase.BUDGET if book.stopped.reason == Stop.BUDGET.value else Phase.EXPERT_LIMIT
    return Phase.NO_WORKERS if _workers_expected(book, expire_hours) else Phase.READY


def _workers_expected(book: Book, expire_hours: float) -> bool:
    """A policy that finds no worker leaves every task to the expert, so it must not meet a pool that is filling."""
    state = book.state
    if not state.undecided.any() or state.standing.void_from is not None:
        return False
    active = [member for member in book.members.values() if member.active]
    unheard = any(member.worker is None for member in active)
    if unheard and state.round == 0 and time.time() < book.invited_at + 3600 * expire_hours:
        return True
    away = any(member.worker is not None and book.presence(member.worker) == Presence.AWAY for member in active)
    uninvited = book.controls.served and not (book.members or book.imported or book.controls.expert_tasks)
    return not state.pool.available.any() and (unheard or away or uninvited)


def summarise(book: Book, config: Config | float) -> Status:
    state, now = book.state, phase(book, config.expire_hours if isinstance(config, Config) else config)
    return Status(
        phase=now,
        assured=now == Phase.DONE and state.job.audited,
        tasks=state.job.tasks,
        settled=settled(book),
        round=state.round,
        spent=money.to_float(state.spent),
        reserved=money.to_float(state.reserved),
        budget=None if book.controls.budget is None else money.to_float(book.controls.budget),
        forecast=None if now == Phase.DONE else _forecast(book),
        strikes=state.standing.strikes,
        max_strikes=state.plan.strikes if state.plan else None,
        expert_forecast=book.first_forecast.expert_tasks if book.first_forecast else None,
        expert_wanted=book.stopped.expert_wanted if book.stopped and now == Phase.EXPERT_LIMIT else None,
        remark=state.remark,
        commitment=book.commitment,
        workers=_workers(book),
    )


def _forecast(book: Book) -> tuple[float, float] | None:
    """The policy's latest, unless events have overtaken it. After the last strike the policy is not asked again."""
    state, forecast = book.state, book.state.forecast
    if state.standing.void_from is not None:
        left = state.job.tasks - settled(book)
        return (bill := money.to_float(state.spent + left * state.expert_price)), bill
    if forecast is None or state.spent > forecast.high:
        return None
    return money.to_float(max(forecast.low, state.spent)), money.to_float(forecast.high)


def _workers(book: Book) -> list[WorkerStatus]:
    rows, names = book.state.requests.rows, book.names()
    given = rows.label >= SKIPPED
    workers = rows.worker[given] % len(names)  # the expert comes last
    answers = np.bincount(workers, minlength=len(names))
    failed = book.state.failed_calls
    costs = (
        np.bincount(
            np.append(workers, failed.worker % len(names)), np.append(rows.price[given], failed.price), len(names)
        )
        / money.UNIT
    )
    held = np.bincount(workers[rows.purpose[given] == Purpose.HELD], minlength=len(names))
    joined = [
        WorkerStatus(
            name=names[code],
            kind=(book.expert if code == EXPERT else book.workers[code]).kind,
            expert=code == EXPERT,
            presence=book.presence(code).name.lower(),
            price=money.to_float(book.price(code)),
            answers=int(answers[code] - held[code]),
            held=int(held[code]),
            waiting=len(book.waiting(code)),
            cost=float(costs[code]),
        )
        for code in (EXPERT, *book.workers)
    ]
    invited = (member for member in book.members.values() if member.worker is None and member.active)
    return joined + [WorkerStatus(member.name, member.kind, False, "invited", None, 0, 0, 0) for member in invited]
