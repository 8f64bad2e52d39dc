"""How much the expert may be handed before the requester is asked. Their requests cannot be taken back.

All of it is read from the ledger, so that every runner holds back alike, with or without a server.
"""

import time

from labelsure.codes import Presence
from labelsure.live.config.settings import Config
from labelsure.live.state.state import CampaignState
from labelsure.live.storage.base import Transaction


def expert_limit(state: CampaignState) -> int | None:
    """On all of the expert's tasks. A budget is consent enough."""
    if state.controls.budget is not None:
        return None
    unforeseen = state.held_by_expert + max(600, len(state.job_spec.tasks) // 5)
    forecast = state.first_forecast.expert_tasks if state.first_forecast else unforeseen
    return int(1.5 * max(forecast, state.controls.expert_tasks)) + 100


def leftover_limit(change: Transaction, config: Config) -> int | None:
    """On the tasks that are left to the expert, while people who might do them are missing."""
    state = change.state
    if state.struck_out or not _people_may_come(change, config):
        return None
    return max(len(state.job_spec.tasks) // 5, state.controls.expert_tasks)


def nobody_is_left(change: Transaction) -> bool:
    """Whether it is no use to wait: the job has had workers, and none can join, bid or come back."""
    state, links = change.state, change.links()
    if not state.has_had_workers or links.open_invitation:
        return False
    finished = {name for name, most in links.allowances.items() if len(state.answered(name)) >= most}
    active = (who.worker for who in state.members.values() if who.active and who.name not in finished)
    return all(worker is not None and state.presence(worker) == Presence.GONE for worker in active)


def _people_may_come(change: Transaction, config: Config) -> bool:
    state, since = change.state, time.time() - 3600 * config.expire_hours
    if (config.ceiling is not None or state.controls.served) and not state.has_had_workers:  # none is invited yet
        return True
    if state.invited_at > since and any(who.active and who.worker is None for who in state.members.values()):
        return True
    if (links := change.links()).open_invitation:
        return True
    linked = map(state.members.get, links.holders)
    people = [who for who in linked if who]
    if state.round == 0 and not all(who.listed for who in people):  # the first invitee may just be too dear
        return True
    codes = [who.worker for who in people if who.worker is not None]
    return any(state.presence(code) == Presence.AWAY and state.active_at[code] > since for code in codes)
