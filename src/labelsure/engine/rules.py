"""What the engine insists on, and what it refuses, whatever a policy or a caller wants."""

import numpy as np

from labelsure.arrays import Ints
from labelsure.assurance.audit import Plan
from labelsure.codes import EXPERT, OPEN, UNASKED, Purpose
from labelsure.engine.batch import Batch
from labelsure.engine.requests import pair_keys
from labelsure.engine.state import State
from labelsure.errors import InputError, PolicyError
from labelsure.policies import Ask, Looks, Release


def owed(state: State) -> Ask:
    """The audits that the expert has yet to be asked."""
    void_from = state.standing.void_from
    audits = state.releases[state.audits if void_from is None else state.audits[state.audits < void_from]]
    return Ask.expert(audits[state.expert_labels[audits] == UNASKED], Purpose.AUDIT)


def rest(state: State) -> Ask:
    """The tasks that only the expert can settle, unless there are more releases or a later look."""
    left = state.expert_labels == UNASKED
    left[state.releases[: state.standing.void_from]] = False
    return Ask.expert(np.flatnonzero(left))


def last_sheet(state: State, batch: Batch) -> list[Ask]:
    """In place of this batch: all that is not settled, since any audit in it could be the last strike."""
    wanted = batch.workers == EXPERT
    own = [Ask.expert(batch.tasks[wanted & (batch.purposes == purpose)], purpose) for purpose in Purpose]
    return [*own, Ask.expert(np.setdiff1d(np.flatnonzero(~state.settled), batch.tasks[wanted]))]


def plan(state: State, looks: Looks) -> Plan:
    """The policy chooses the looks, but never their rates."""
    from labelsure.assurance.risk import are_in_order, plan_for  # SciPy is slow to import, and `status` never needs it

    job, strikes, shares = state.job, tuple(map(int, looks.strikes)), np.array(looks.shares, float)
    _require(min(strikes, default=0) >= 1, "chose fewer than one strike")
    _require(are_in_order(strikes), "chose too many looks or strikes, or strikes that do not rise")
    _require(
        len(shares) == len(strikes) and (shares > 0).all() and np.isfinite(shares.sum()),
        "gave a look no share of the risk",
    )
    return plan_for(strikes, tuple(shares.tolist()), job.allowed, job.target.risk, job.weights is not None)


def check_look(state: State, look: int) -> None:
    _require(state.plan is not None and look in state.plan.later, "chose a look that is past, or not in the plan")


def check_release(state: State, release: Release) -> None:
    tasks, labels = release.tasks, release.labels
    _require(len(tasks) == len(labels), "released tasks and labels of different lengths")
    _require(_within(tasks, state.job.tasks) and _within(labels, state.job.labels), "released an unknown task or label")
    _require(state.undecided[tasks].all() and _distinct(tasks), "released a task that was already decided")
    if (risks := release.risks) is not None:
        _require(len(risks) == len(tasks) and ((risks >= 0) & (risks <= 1)).all(), "gave risks that are not chances")


def check_asks(state: State, tasks: Ints, workers: Ints) -> None:
    _require(len(tasks) == len(workers), "asked with tasks and workers of different lengths")
    pool, expert = state.pool, workers == EXPERT
    hired = workers[~expert]
    _require(_within(tasks, state.job.tasks) and _within(hired, len(pool)), "named an unknown task or worker")
    _require(state.undecided[tasks[expert]].all(), "gave the expert a task that was already decided")
    _require(pool.available.all() or pool.available[hired].all(), "asked a worker who is not available")
    within_reach = pool.reach.unlimited.all() or pool.reach.allows(tasks[~expert], hired).all()
    _require(within_reach, "asked a worker about a task beyond their limit")
    touched = state.touched.take(tasks)
    fresh = state.requests.fresh(tasks[touched], workers[touched]).all()
    _require(fresh and _distinct(pair_keys(tasks, workers)), "asked a worker the same task twice")


def check_reassignment(state: State, ids: Ints, workers: Ints) -> None:
    """Anything else could take the place of an audit, or spend more than was set aside."""
    rows = state.requests.rows
    among_workers = (rows.worker[ids] != EXPERT) & (workers != EXPERT)
    if not (_distinct(ids) and among_workers.all() and (rows.label[ids] == OPEN).all()):
        raise InputError("Only a worker's open request can be passed on, once, and not to the expert.")
    check_asks(state, rows.task[ids], workers)
    if (state.pool.units[workers] > rows.price[ids]).any():
        raise InputError("A request cannot be passed to a worker who costs more.")


def _within(codes: Ints, count: int) -> bool:
    return not len(codes) or bool(codes.min() >= 0 and codes.max() < count)


def _distinct(codes: Ints) -> bool:
    rising = np.sort(codes)
    return bool((rising[1:] != rising[:-1]).all())


def _require(holds: bool | np.bool_, deed: str) -> None:
    if not holds:
        raise PolicyError(f"The policy {deed}. This is a fault in the policy; the answers bought so far are kept.")
