"""Who the expert is. The promise is about their answers, so they cannot change once they have begun."""

from dataclasses import replace

from labelsure.codes import EXPERT, SKIPPED
from labelsure.errors import InputError
from labelsure.live import prices
from labelsure.live.config import Config
from labelsure.live.records import Appointed
from labelsure.live.session import Change
from labelsure.live.terms import START_AFRESH


def appoint(change: Change, config: Config) -> None:
    book, spec = change.book, config.expert
    old, new = book.expert, Appointed(spec.name, spec.kind, spec.identity, sorted(config.team))
    if new != old:
        # Until the expert's first answer nothing rests on who they are, so a mistyped model can still be mended.
        if replace(new, kind=old.kind) != old and (book.state.expert_labels >= SKIPPED).any():
            raise InputError(f"The expert changed since they began, which would void the promise. {START_AFRESH}")
        if taken := {spec.name, *new.team} & set(book.members):
            raise InputError(f"{min(taken)!r} has been a worker in this campaign. Give the expert another name.")
        change.record(new)
    change.engine.set_price(EXPERT, prices.posted(book, spec))
