"""Working out where a campaign stands, and whether it can go on."""

import time

import numpy as np

from labelsure import money
from labelsure.codes import EXPERT, SKIPPED, Purpose, Settled
from labelsure.engine import Stop
from labelsure.engine.classes import class_qualities, poor_classes
from labelsure.live import prices
from labelsure.live.book import Book
from labelsure.live.budget import over_budget
from labelsure.live.config import Config
from labelsure.live.status import ClassStatus, Phase, Status, WorkerStatus
from labelsure.target import unlabelled_tasks


def settled(book: Book) -> int:
    state = book.state
    done = state.expert_labels >= SKIPPED
    done[state.releases[: state.standing.final]] = True
    return int(done.sum())


def phase(book: Book, expire_hours: float) -> Phase:
    if not book.state.open and settled(book) == book.state.job.tasks:
        return Phase.READY if book.grace else Phase.DONE
    if book.controls.paused:
        return Phase.PAUSED
    if over_budget(book):
        return Phase.BUDGET
    if book.state.open:
        return Phase.WAITING
    if book.stopped:
        return Phase.BUDGET if book.stopped.reason == Stop.BUDGET.value else Phase.EXPERT_LIMIT
    return Phase.NO_WORKERS if lacks_workers(book) or _bids_expected(book, expire_hours) else Phase.READY


def lacks_workers(book: Book) -> bool:
    """A policy that finds no worker leaves the rest to the expert, so it is not consulted until that is agreed."""
    meant = book.has_had_workers or (book.controls.served and not book.imported)
    return meant and not book.state.pool.available.any() and _is_work_for_workers(book)


def expert_wanted(book: Book) -> int | None:
    """The expert's total of tasks to which the requester is asked to agree, if there is such a question."""
    if lacks_workers(book):
        return _expert_at_most(book)
    stopped = book.stopped
    return stopped.expert_wanted if stopped and stopped.reason == Stop.EXPERT_LIMIT.value else None


def _bids_expected(book: Book, expire_hours: float) -> bool:
    early = book.state.round == 0 and time.time() < book.invited_at + 3600 * expire_hours
    return (
        early and any(who.active and who.worker is None for who in book.members.values()) and _is_work_for_workers(book)
    )


def _is_work_for_workers(book: Book) -> bool:
    state = book.state
    agreed = book.controls.expert_tasks >= _expert_at_most(book)
    return bool(state.undecided.any()) and state.standing.void_from is None and not agreed


def _expert_at_most(book: Book) -> int:
    return int((book.state.delivered()[0] != Settled.RELEASED).sum())


def summarise(book: Book, config: Config) -> Status:
    state, now = book.state, phase(book, config.expire_hours)
    wanted = expert_wanted(book) if now in (Phase.NO_WORKERS, Phase.EXPERT_LIMIT) else None
    alone = prices.expert_alone(book, config) if wanted or now == Phase.DONE else 0
    unlabelled, qualities = int((state.expert_labels == SKIPPED).sum()), class_qualities(state)
    return Status(
        phase=now,
        assured=now == Phase.DONE and state.job.audited,
        tasks=state.job.tasks,
        settled=settled(book),
        unlabelled=unlabelled,
        round=state.round,
        spent=money.to_float(state.spent),
        reserved=money.to_float(state.reserved),
        budget=None if book.controls.budget is None else money.to_float(book.controls.budget),
        forecast=None if now == Phase.DONE else _forecast(book),
        strikes=state.standing.strikes,
        max_strikes=state.plan.strikes if state.plan else None,
        expert_forecast=book.first_forecast.expert_tasks if book.first_forecast else None,
        expert_wanted=wanted,
        expert_cost=None if wanted is None else money.to_float(alone * wanted // state.job.tasks),
        expert_alone=money.to_float(alone) if now == Phase.DONE else None,
        remark=state.remark,
        warnings=list(filter(None, [unlabelled_tasks(unlabelled), poor_classes(book.terms.labels, qualities)])),
        commitment=book.commitment,
        workers=_workers(book),
        classes=[
            ClassStatus(label, quality.delivered, quality.recall, quality.precision, quality.poor)
            for label, quality in zip(book.terms.labels, qualities, strict=True)
            if quality.delivered or quality.recall is not None  # one that was missed altogether has a recall of 0
        ],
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
