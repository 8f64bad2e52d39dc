"""Who is in a campaign: those in campaign.toml, and those who join while it runs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from labelsure.arrays import Ints
from labelsure.codes import EXPERT, Presence
from labelsure.errors import InputError
from labelsure.job.names import check_address, check_name
from labelsure.live.config.settings import Config
from labelsure.live.control.expert import appoint
from labelsure.live.state import prices
from labelsure.live.state.records import Addressed, Enrolled
from labelsure.live.state.state import CampaignState
from labelsure.live.storage.base import Transaction
from labelsure.workers.specs import PEOPLE, WorkerSpec


class Private(NamedTuple):
    """What a program says of a worker, and campaign.toml cannot. It counts when they join."""

    tasks: Ints | None = None  # the only ones that they can take
    bid: int | None = None


def follow(change: Transaction, config: Config, name_to_private: Mapping[str, Private]) -> None:
    """Bring the expert and the listed workers into line with the config."""
    listed = {spec.name for spec in config.workers}
    for member in list(change.state.members.values()):
        if member.listed and member.name not in listed:
            dismiss(change, member.name)
    appoint(change, config)
    revoked = change.links().revoked
    for spec in config.workers:
        private = name_to_private.get(spec.name, Private())
        enrol(change, config, spec, private, active=spec.kind != "person" or spec.name not in revoked)
    for old in list(change.state.addresses.values()):
        if (listed_now := config.pay_to.get(old.name)) != old.listed:
            change.record(Addressed(old.name, address(change.state, config, old.name), listed_now))


def add(
    change: Transaction, name: str, price: int | None, pay_to: str | None = None, tasks: Ints | None = None
) -> None:
    """Add a person who is not in campaign.toml. Without a price they are a bidder, and join once they bid.

    With `tasks`, they are asked about no others.
    """
    state, name = change.state, check_name(name)
    if name.casefold() in map(str.casefold, (*state.members, state.expert.name, *state.expert.team)):
        raise InputError(f"Someone in this campaign is already named {name!r}. Choose another name.")
    pay_to = pay_to and check_address(pay_to)
    worker = None if price is None else change.engine.join(price, tasks, slow=True)
    identity = "bidder" if price is None else "person"
    change.record(Enrolled(name, "person", identity, worker, listed=False, pay_to=pay_to))


def address(state: CampaignState, config: Config, name: str) -> str | None:
    """Where a person is paid. The latest word counts, whether it was given on a page or in campaign.toml."""
    listed, edit, member = config.pay_to.get(name), state.addresses.get(name), state.members.get(name)
    if edit and (edit.listed == listed or not listed):
        return edit.pay_to
    return listed or (member.pay_to if member else None)


def set_address(change: Transaction, config: Config, name: str, pay_to: str) -> None:
    check_person(change.state, name)
    change.record(Addressed(name, check_address(pay_to), config.pay_to.get(name)))


def check_person(state: CampaignState, name: str, kinds: tuple[str, ...] = PEOPLE) -> None:
    if not state.is_person(name, kinds):
        raise InputError(f"No person in this campaign is named {name!r}. The overview lists the names.")


def dismiss(change: Transaction, name: str) -> None:
    """Give a worker nothing more, and pass their open requests on. What they have earned stays theirs."""
    member = change.state.members.get(name)
    if member and member.active:
        change.record(replace(member, active=False))
        if member.worker is not None:
            set_aside(change, member.worker)


def reinstate(change: Transaction, name: str) -> None:
    """Undo the dismissal of a person. They get work once they arrive."""
    member = change.state.members.get(name)
    if member and not member.active:
        change.record(replace(member, active=True))


def set_aside(change: Transaction, worker: int) -> None:
    change.engine.withdraw(change.state.waiting(worker))
    change.engine.move(worker, Presence.AWAY)


def bring_back(change: Transaction, worker: int) -> None:
    """Let a worker who was set aside have work again, unless they were dismissed or replaced."""
    if worker != EXPERT and change.state.workers[worker].active:
        change.engine.move(worker, Presence.HERE)


def join_with_bid(change: Transaction, ceiling: int, private: Private, *, slow: bool) -> int:
    worker = change.engine.join(ceiling, private.tasks, slow=slow, bid=private.bid)
    change.seal(worker, private.bid or 0)
    return worker


def enrol(change: Transaction, config: Config, spec: WorkerSpec, private: Private, *, active: bool = True) -> None:
    state, old = change.state, change.state.members.get(spec.name)
    bidder, slow = spec.identity == "bidder", spec.kind in PEOPLE
    if old and old.identity == spec.identity:
        worker = old.worker
    else:
        dismiss(change, spec.name)
        worker = None if bidder else change.engine.join(prices.posted(state, spec), private.tasks, slow=slow)
    if worker is None and private.bid is not None and config.ceiling is not None:
        worker = join_with_bid(change, config.ceiling, private, slow=slow)
    new = Enrolled(spec.name, spec.kind, spec.identity, worker, active=active, pay_to=old.pay_to if old else None)
    if new != old:
        change.record(new)
        if worker is not None:
            (bring_back if active else set_aside)(change, worker)
    if worker is not None and not bidder:
        change.engine.set_price(worker, prices.posted(state, spec))
