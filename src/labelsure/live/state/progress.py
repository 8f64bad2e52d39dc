"""Working out where a campaign stands, and whether it can go on."""

import time

from labelsure.codes import EXPERT, Settled
from labelsure.engine import Stop, queries
from labelsure.engine.classes import class_qualities, poor_classes
from labelsure.engine.savings import settled_by_text
from labelsure.engine.shares import estimate_shares
from labelsure.engine.viewing import view_of
from labelsure.job import money
from labelsure.job.target import unlabelled_tasks
from labelsure.job.verdict import PASS_OR_FAIL, Verdict
from labelsure.live.config.settings import Config
from labelsure.live.state import prices
from labelsure.live.state.budget import over_budget
from labelsure.live.state.state import CampaignState
from labelsure.live.state.status import ClassStatus, Phase, Status, WorkerStatus


def phase(state: CampaignState, expire_hours: float) -> Phase:
    if not state.open and state.settled.all():
        return Phase.READY if state.grace else Phase.DONE
    if state.controls.paused:
        return Phase.PAUSED
    if over_budget(state):
        return Phase.BUDGET
    if state.open:
        return Phase.WAITING
    if state.stopped:
        return Phase.BUDGET if state.stopped.reason == Stop.BUDGET.value else Phase.EXPERT_LIMIT
    return Phase.NO_WORKERS if lacks_workers(state) or _bids_expected(state, expire_hours) else Phase.READY


def lacks_workers(state: CampaignState) -> bool:
    """A policy that finds no worker leaves the rest to the expert, so it is not consulted until that is agreed."""
    meant = state.has_had_workers or (state.controls.served and not state.imported)
    return meant and not state.available_workers and _is_work_for_workers(state)


def expert_wanted(state: CampaignState) -> int | None:
    """The expert's total of tasks to which the requester is asked to agree, if there is such a question."""
    if lacks_workers(state):
        return _expert_at_most(state)
    stopped = state.stopped
    return stopped.expert_wanted if stopped and stopped.reason == Stop.EXPERT_LIMIT.value else None


def _bids_expected(state: CampaignState, expire_hours: float) -> bool:
    early = state.round == 0 and time.time() < state.invited_at + 3600 * expire_hours
    return (
        early
        and any(who.active and who.worker is None for who in state.members.values())
        and _is_work_for_workers(state)
    )


def _is_work_for_workers(state: CampaignState) -> bool:
    agreed = state.controls.expert_tasks >= _expert_at_most(state)
    return state.has_work_for_workers and not agreed


def _expert_at_most(state: CampaignState) -> int:
    return int((state.delivered()[0] != Settled.RELEASED).sum())


def summarise(state: CampaignState, config: Config) -> Status:
    now = phase(state, config.expire_hours)
    wanted = expert_wanted(state) if now in (Phase.NO_WORKERS, Phase.EXPERT_LIMIT) else None
    alone = prices.expert_alone(state, config) if wanted or now == Phase.DONE else 0
    unlabelled, qualities = state.unlabelled, class_qualities(state)
    shares = estimate_shares(state) if now == Phase.DONE else None
    class_shares = shares.classes if shares else [None] * len(qualities)
    return Status(
        phase=now,
        assured=now == Phase.DONE and state.job.audited,
        tasks=state.job.rows,
        settled=state.job.count_rows(state.settled),
        unlabelled=unlabelled,
        round=state.round,
        spent=money.to_float(state.spent),
        reserved=money.to_float(state.reserved),
        budget=None if state.controls.budget is None else money.to_float(state.controls.budget),
        forecast=None if now == Phase.DONE else _forecast(state),
        strikes=state.standing.strikes,
        max_strikes=state.plan.strikes if state.plan else None,
        expert_forecast=state.first_forecast.expert_tasks if state.first_forecast else None,
        expert_wanted=wanted,
        expert_cost=None if wanted is None else money.to_float(alone * wanted // state.job.tasks),
        expert_alone=money.to_float(alone) if now == Phase.DONE else None,
        remark=state.message,
        warnings=list(filter(None, [unlabelled_tasks(unlabelled), poor_classes(state.job_spec.labels, qualities)])),
        error_rate=shares.wrong if shares else None,
        verdict=verdict(state, config),
        by_text=settled_by_text(state),
        commitment=state.commitment,
        workers=_workers(state),
        classes=[
            ClassStatus(label, quality.delivered, quality.recall, quality.precision, quality.poor, share)
            for label, quality, share in zip(state.job_spec.labels, qualities, class_shares, strict=True)
            if quality.delivered or quality.recall is not None  # one that was missed altogether has a recall of 0
        ],
    )


def verdict(state: CampaignState, config: Config) -> Verdict | None:
    if config.policy != PASS_OR_FAIL or state.job.audited:
        return None
    from labelsure.policies.pass_or_fail import Sample  # SciPy, which is slow to import

    return Sample(view_of(state, 0, None)).verdict()


def _forecast(state: CampaignState) -> tuple[float, float] | None:
    """The policy's latest, unless events have overtaken it. After the last look the policy is not asked again."""
    forecast = state.forecast
    if state.out_of_looks:
        left = int((~state.settled).sum())
        return (bill := money.to_float(state.spent + left * state.expert_price)), bill
    if forecast is None or state.spent > forecast.high:
        return None
    return money.to_float(max(forecast.low, state.spent)), money.to_float(forecast.high)


def _workers(state: CampaignState) -> list[WorkerStatus]:
    names, (bought, held, costs) = state.names(), queries.usage_so_far(state)
    joined = [
        WorkerStatus(
            name=names[code],
            kind=(state.expert if code == EXPERT else state.workers[code]).kind,
            expert=code == EXPERT,
            presence=state.presence(code).name.lower(),
            price=money.to_float(state.price(code)),
            answers=int(bought[code]),
            held=int(held[code]),
            waiting=len(state.waiting(code)),
            cost=float(costs[code]),
        )
        for code in (EXPERT, *state.workers)
    ]
    invited = (member for member in state.members.values() if member.worker is None and member.active)
    return joined + [WorkerStatus(member.name, member.kind, False, "invited", None, 0, 0, 0) for member in invited]
