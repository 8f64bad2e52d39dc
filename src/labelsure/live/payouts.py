"""What people are owed, and files with which to pay them. No money moves here."""

from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import polars as pl

from labelsure import money, tables
from labelsure.errors import InputError
from labelsure.live.book import Book
from labelsure.live.campaign import LiveCampaign
from labelsure.live.config import Config
from labelsure.live.records import Paid, PayLine

_WHOLE_CURRENCIES = {"CLP", "HUF", "ISK", "JPY", "KRW", "TWD", "VND"}  # paid without cents
_PAYPAL_ROWS = 5000


class Payout(NamedTuple):
    number: int
    currency: str
    lines: list[PayLine]

    @property
    def total(self) -> Decimal:
        return self.rounded(sum(line.amount for line in self.lines))

    def rounded(self, units: int) -> Decimal:
        return money.to_decimal(units).quantize(_smallest_coin(self.currency))


def due(campaign: LiveCampaign) -> Payout:
    """What the next payout would be."""
    with campaign.reading() as book:
        config = campaign.config
        if book.payouts and (currency := book.payouts[0].currency) != config.currency:
            raise InputError(f"Earlier payouts were in {currency}. Set currency back to it.")
        earlier: dict[str, list[PayLine]] = {}
        for line in (PayLine(*line) for payout in book.payouts for line in payout.lines):
            earlier.setdefault(line.name, []).append(line)
        lines = [_line(book, config, name, earlier.get(name, [])) for name in book.people()]
        return Payout(len(book.payouts) + 1, config.currency, [line for line in lines if line.answers or line.amount])


def record(campaign: LiveCampaign, layout: str = "csv") -> Payout | None:
    """Record what is due as paid, provided that it can be written in this layout. None if nothing is due."""
    with campaign.writing() as change:
        payout = due(campaign)
        if not payout.total:
            return None
        table(campaign, payout, layout)
        change.record(Paid(payout.currency, payout.lines))
        return payout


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
    with campaign.reading() as book:
        return [
            Payout(number, paid.currency, [PayLine(*line) for line in paid.lines])
            for number, paid in enumerate(book.payouts, 1)
        ]


def table(campaign: LiveCampaign, payout: Payout, layout: str) -> pl.DataFrame:
    """The rows of a payout file: "csv", or "paypal" or "prolific", which take them without a header."""
    with campaign.reading() as book:
        reference = f"{book.commitment[:8]}-{payout.number}"
        # A later address wins, so that a mistyped one can be mended.
        addresses = [_address(book, campaign.config, line.name) for line in payout.lines]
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
    if missing := frame.filter(pl.col("pay_to").is_null())["worker"].to_list():
        what = "PayPal address" if layout == "paypal" else "Prolific id"
        raise InputError(f"Give the {what} of {', '.join(missing)} under [pay_to] in campaign.toml.")
    if layout == "prolific":
        return frame.select("pay_to", "amount")
    if len(frame) > _PAYPAL_ROWS:
        raise InputError(f"PayPal takes {_PAYPAL_ROWS:,} rows in a file. Use the format csv, and split it.")
    return frame.select("pay_to", "amount", "currency", "reference", note=pl.lit("Labelling"), wallet=pl.lit("PAYPAL"))


def _line(book: Book, config: Config, name: str, earlier: list[PayLine]) -> PayLine:
    """Answers only ever add up, so what is new is the total less all that earlier payouts covered."""
    done = book.answered(name)
    total = money.total(book.state.requests.rows.price[done])
    owed = total - sum(line.amount for line in earlier)
    carried = owed % money.to_units(_smallest_coin(config.currency))
    answers, earned = len(done) - sum(line.answers for line in earlier), total - sum(line.earned for line in earlier)
    return PayLine(name, answers, earned, owed - carried, carried)


def _address(book: Book, config: Config, name: str) -> str | None:
    return config.pay_to.get(name) or (book.members[name].pay_to if name in book.members else None)


def _smallest_coin(currency: str) -> Decimal:
    return Decimal(1 if currency in _WHOLE_CURRENCIES else "0.01")
