"""Who the expert is. The promise is about their answers, so they cannot change once they have begun."""

from dataclasses import replace

from labelsure.codes import EXPERT
from labelsure.errors import InputError
from labelsure.job.spec import START_AFRESH
from labelsure.live.config.settings import Config
from labelsure.live.state import prices
from labelsure.live.state.records import Appointed
from labelsure.live.state.state import CampaignState
from labelsure.live.storage.base import Transaction
from labelsure.workers.specs import Llm, endpoint_of


def appoint(change: Transaction, config: Config) -> None:
    state, spec = change.state, config.expert
    endpoint = spec.endpoint if isinstance(spec, Llm) else None
    old, new = state.expert, Appointed(spec.name, spec.kind, spec.identity, sorted(config.team), endpoint)
    if new != old:
        # Until the expert's first answer nothing rests on who they are, so a mistyped model can still be mended.
        if replace(new, kind=old.kind, endpoint=old.endpoint) != old and len(state.requests.answered(EXPERT)):
            raise InputError(f"The expert changed since they began, which would void the promise. {START_AFRESH}")
        if isinstance(spec, Llm):
            _check_move(state, spec)
        if taken := {spec.name, *new.team} & set(state.members):
            raise InputError(f"{min(taken)!r} has been a worker in this campaign. Give the expert another name.")
        change.record(new)
    change.engine.set_price(EXPERT, prices.posted(state, spec))


def _check_move(state: CampaignState, spec: Llm) -> None:
    """Another server may run another model under the same name, and only the requester can know."""
    old = state.expert.endpoint
    if old not in (None, spec.endpoint, endpoint_of(spec.moved_from or "")) and len(prices.bought(state, EXPERT)):
        raise InputError(
            f"The expert's base_url changed from {old} since they began. If the same model has only moved, add "
            f'moved_from = "{old}" to [expert]. Another model would void the promise. {START_AFRESH}'
        )
