"""Whether a campaign's budget has room for more work.

Open requests are made only within the budget. They can pass it later: if it is lowered, if they are priced again, or
if failed calls use it up. People may already hold theirs, so those keep their place. Calls share the rest.
"""

from labelsure.codes import EXPERT
from labelsure.live.state.state import CampaignState
from labelsure.workers.specs import PEOPLE


def over_budget(state: CampaignState) -> bool:
    """Whether the open requests no longer fit, and no call can be made that might free a part of their reserves."""
    if (left := _left(state)) is None or state.reserved <= left:
        return False
    room = left - _owed_to_people(state)
    waiting = map(state.waiting, _workers(state, people=False))
    return not any(len(ids) and int(state.requests.price(ids).min()) <= room for ids in waiting)


def room_for_calls(state: CampaignState, in_flight: set[int]) -> int | None:
    """The most that new calls may cost, while any runner has these requests in flight. None without a budget."""
    if (left := _left(state)) is None:
        return None
    owed = _owed_to_people(state) if state.reserved > left else 0  # else each request has its own room
    return left - owed - state.requests.cost(list(in_flight))


def kinds(state: CampaignState) -> dict[int, str]:
    """The kind of each worker, and of the expert."""
    return {EXPERT: state.expert.kind} | {worker: member.kind for worker, member in state.workers.items()}


def _left(state: CampaignState) -> int | None:
    return None if state.controls.budget is None else max(0, state.controls.budget - state.spent)


def _owed_to_people(state: CampaignState) -> int:
    return sum(state.requests.cost(state.waiting(worker)) for worker in _workers(state, people=True))


def _workers(state: CampaignState, *, people: bool) -> list[int]:
    return [worker for worker, kind in kinds(state).items() if (kind in PEOPLE) == people]
