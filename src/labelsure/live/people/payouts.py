"""What people are owed, and files with which to pay them. No money moves here."""

from collections.abc import Container
from decimal import ROUND_DOWN, Decimal
from pathlib import Path
from typing import NamedTuple

import polars as pl

from labelsure import tables
from labelsure.errors import InputError
from labelsure.job import money
from labelsure.job.names import Service, service_of
from labelsure.live.campaign import LiveCampaign
from labelsure.live.config.settings import Config
from labelsure.live.control import roster
from labelsure.live.state.records import Paid, PayLine
from labelsure.live.state.state import CampaignState
from labelsure.live.storage.base import Transaction

_WHOLE_CURRENCIES = {"CLP", "HUF", "ISK", "JPY", "KRW", "TWD", "VND"}  # paid without cents
_PAYPAL_ROWS = 5000
_PROLIFIC_CURRENCIES = "GBP", "USD"
_WHERE = "on the overview page, or under [pay_to] in campaign.toml."


class Payout(NamedTuple):
    number: int
    currency: str
    lines: list[PayLine]

    @property
    def total(self) -> Decimal:
        return self.rounded(sum(line.amount for line in self.lines))

    def rounded(self, units: int) -> Decimal:
        return payable(money.to_decimal(units), self.currency)

    def only(self, names: Container[str]) -> "Payout":
        """The same payout with nothing for anyone else. Each line keeps its place, and so its reference."""
        return self._replace(lines=[line if line.name in names else line._replace(amount=0) for line in self.lines])

    @property
    def payees(self) -> list[str]:
        return [line.name for line in self.lines if line.amount]


def payable(amount: Decimal, currency: str) -> Decimal:
    """An amount less its fraction of a cent."""
    return amount.quantize(_smallest_coin(currency), ROUND_DOWN)


def suits_prolific(currency: str) -> bool:
    return currency in _PROLIFIC_CURRENCIES


def payees_by_service(campaign: LiveCampaign, payout: Payout) -> dict[Service | None, list[str]]:
    """Whom each service's file pays. Those under None are in neither."""
    groups: dict[Service | None, list[str]] = {"paypal": [], "prolific": [], None: []}
    with campaign.reading() as state:
        for name in payout.payees:
            service = service_of(roster.address(state, campaign.config, name))
            groups[service if service != "prolific" or suits_prolific(payout.currency) else None].append(name)
    return groups


def due(campaign: LiveCampaign) -> Payout:
    """What the next payout would be."""
    with campaign.reading() as state:
        config = campaign.config
        state.check_currency(config.currency)
        earlier: dict[str, list[PayLine]] = {}
        for line in (PayLine(*line) for payout in state.payouts for line in payout.lines):
            earlier.setdefault(line.name, []).append(line)
        lines = [_line(state, config, name, earlier.get(name, [])) for name in state.people()]
        return Payout(len(state.payouts) + 1, config.currency, [line for line in lines if line.answers or line.amount])


def record(campaign: LiveCampaign, layout: str = "csv") -> Payout | None:
    """Record what is due as paid, provided that it can be written in this layout. None if nothing is due."""
    with campaign.writing() as change:
        payout = due(campaign)
        if not payout.total:
            return None
        table(campaign, payout, layout)
        enter(change, payout)
        return payout


def enter(change: Transaction, payout: Payout) -> None:
    """Record a payout that was due at some time since the last."""
    if payout.total:
        change.record(Paid(payout.currency, payout.lines))


def pay(campaign: LiveCampaign, layout: str, path: Path) -> Payout | None:
    """Record a payout and then write it, so that no file exists for a payout that the ledger lacks."""
    if path.exists():
        raise InputError(f"{path} exists, and may be a payout that is still to be paid. Choose a new name.")
    if path.suffix.lower() != ".csv" or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}. Name a .csv file in a folder that exists.")
    if payout := record(campaign, layout):
        try:
            write(campaign, payout, layout, path)
        except InputError as error:
            raise InputError(f"{error} The payout is recorded: write it with --again {payout.number}.") from None
    return payout


def write(campaign: LiveCampaign, payout: Payout, layout: str, path: Path) -> None:
    campaign.protect(path)
    tables.write_table(table(campaign, payout, layout), path, header=layout == "csv")


def recorded(campaign: LiveCampaign) -> list[Payout]:
    with campaign.reading() as state:
        return [
            Payout(number, paid.currency, [PayLine(*line) for line in paid.lines])
            for number, paid in enumerate(state.payouts, 1)
        ]


def numbered(campaign: LiveCampaign, number: int) -> Payout:
    earlier = recorded(campaign)
    if not 1 <= number <= len(earlier):
        raise InputError(f"There is no payout {number}. Recorded so far: {len(earlier)}.")
    return earlier[number - 1]


def table(campaign: LiveCampaign, payout: Payout, layout: str) -> pl.DataFrame:
    """The rows of a payout file: "csv" has everyone. "paypal" and "prolific" have those whom that service can pay."""
    with campaign.reading() as state:
        reference = f"{state.commitment[:8]}-{payout.number}"
        # A later address wins, so that a mistyped one can be mended.
        addresses = [roster.address(state, campaign.config, line.name) for line in payout.lines]
    frame = pl.DataFrame(
        {
            "worker": [line.name for line in payout.lines],
            "pay_to": pl.Series(addresses, dtype=pl.String),
            "amount": [str(payout.rounded(line.amount)) for line in payout.lines],
            "currency": payout.currency,
            "answers": [line.answers for line in payout.lines],
            "earned": [f"{money.to_decimal(line.earned):f}" for line in payout.lines],
            "carried": [f"{money.to_decimal(line.carried):f}" for line in payout.lines],
            "reference": [f"{reference}-{place}" for place in range(1, len(payout.lines) + 1)],
        }
    )
    if layout == "csv":
        return frame
    frame = frame.filter([line.amount > 0 for line in payout.lines])
    frame = frame.with_columns(service=pl.Series(list(map(service_of, frame["pay_to"])), dtype=pl.String))
    return _for_prolific(frame, payout.currency) if layout == "prolific" else _for_paypal(frame)


def _for_prolific(frame: pl.DataFrame, currency: str) -> pl.DataFrame:
    if not suits_prolific(currency):
        raise InputError(f"Prolific pays in pounds or dollars, and would read {currency} as those. Use the format csv.")
    if (frame := frame.filter(service="prolific")).is_empty():
        raise InputError(f"Nobody in this payout has a Prolific id, of 24 letters and digits. Give those {_WHERE}")
    # One who joined two invitations has two lines.
    return frame.group_by("pay_to", maintain_order=True).agg(pl.col("amount").cast(pl.Decimal(scale=2)).sum())


def _for_paypal(frame: pl.DataFrame) -> pl.DataFrame:
    if missing := frame.filter(pl.col("service").is_null())["worker"].to_list():
        raise InputError(f"Give the PayPal address of {'; '.join(missing)} {_WHERE}")
    if (frame := frame.filter(service="paypal")).is_empty():
        raise InputError("Everyone in this payout has a Prolific id, which PayPal cannot pay. Use the format prolific.")
    if len(frame) > _PAYPAL_ROWS:
        raise InputError(f"PayPal takes {_PAYPAL_ROWS:,} rows in a file. Use the format csv, and split it.")
    return frame.select("pay_to", "amount", "currency", "reference", note=pl.lit("Labelling"), wallet=pl.lit("PAYPAL"))


def _line(state: CampaignState, config: Config, name: str, earlier: list[PayLine]) -> PayLine:
    """Answers only ever add up, so what is new is the total less all that earlier payouts covered."""
    done = state.answered(name)
    total = state.requests.cost(done)
    owed = total - sum(line.amount for line in earlier)
    carried = owed % money.to_units(_smallest_coin(config.currency))
    answers, earned = len(done) - sum(line.answers for line in earlier), total - sum(line.earned for line in earlier)
    return PayLine(name, answers, earned, owed - carried, carried)


def _smallest_coin(currency: str) -> Decimal:
    return Decimal(1 if currency in _WHOLE_CURRENCIES else "0.01")
