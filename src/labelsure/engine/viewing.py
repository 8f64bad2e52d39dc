"""The part of a campaign's state that a policy may see."""

import hashlib
import math

from labelsure.arrays import read_only
from labelsure.engine.state import State
from labelsure.job import money
from labelsure.policies.view import AnswerLog, View


def view_of(state: State, wage_floor: int, budget_left: int | None, sheets_left: float = math.inf) -> View:
    job, pool = state.job, state.pool
    return View(
        tasks=job.tasks,
        labels=job.labels,
        weights=None if job.weights is None else read_only(job.weights),
        content=job.content,
        target=job.target,
        allowed=job.allowed,
        seed=int.from_bytes(hashlib.sha256(b"policy" + state.secret).digest()[:8], "big"),
        round=state.round,
        prices=pool.amounts.copy(),
        available=pool.available.copy(),
        reach=pool.reach,
        slow=pool.slow.copy(),
        bidders=pool.bidders.copy(),
        wage_floor=money.to_float(wage_floor),
        expert_price=money.to_float(state.expert_price),
        slow_expert=job.slow_expert or sheets_left < math.inf,
        sheets_left=sheets_left,
        budget_left=math.inf if budget_left is None else money.to_float(budget_left),
        answers=AnswerLog._make(map(read_only, state.requests.rows)),
        expert_labels=read_only(state.expert_labels),
        undecided=read_only(state.undecided),
        plan=state.plan,
        standing=state.standing,
        releases=read_only(state.releases),
        frozen=read_only(state.frozen),
    )
