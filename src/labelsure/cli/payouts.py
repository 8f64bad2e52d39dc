from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelsure.cli.live import Folder, columns, command
from labelsure.errors import needs_extra
from labelsure.job.money import show, to_float

if TYPE_CHECKING:
    from labelsure.live.people.payouts import Payout


class Layout(StrEnum):
    CSV = "csv"
    PAYPAL = "paypal"
    PROLIFIC = "prolific"


def payouts(
    folder: Folder,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Record what is due as paid, and write its file here.")
    ] = None,
    layout: Annotated[Layout, typer.Option("--format", help="The file's layout.")] = Layout.CSV,
    again: Annotated[int | None, typer.Option(metavar="N", help="Show or write payout N again.")] = None,
) -> None:
    """Show what people are owed. With -o, record that as paid and write a payout file. No money is moved."""
    with needs_extra("live"):
        from labelsure.live.campaign import LiveCampaign
        from labelsure.live.people import payouts

    with LiveCampaign.open(folder) as campaign:
        payout: Payout | None = None
        if again is not None:
            payout = payouts.numbered(campaign, again)
            if output:
                payouts.write(campaign, payout, layout, output)
            print(_statement(payout, f"Payout {again}, recorded earlier. Take care not to pay it twice."))
        elif output:
            payout = payouts.pay(campaign, layout, output)
            print(_statement(payout, f"Recorded payout {payout.number} in {output}.") if payout else "Nothing is due.")
        else:
            for paid in payouts.recorded(campaign):
                print(f"Payout {paid.number}: {paid.total} {paid.currency}. To see it: --again {paid.number}")
            due, step = payouts.due(campaign), f"Due now. To record it: {command('payouts', folder)} -o payout.csv"
            print(_statement(due, step) if due.total else "Nothing is due.")
        if output and payout and layout != Layout.CSV:
            groups = payouts.payees_by_service(campaign, payout)
            if others := [name for service, names in groups.items() if service != str(layout) for name in names]:
                print(f"Not in this file, since {layout} cannot pay their address: {'; '.join(others)}.")
                print(f"For their part, use --again {payout.number} with another --format.")


def _statement(payout: Payout, heading: str) -> str:
    rows = [
        [name, f"{answers:,}", show(to_float(earned)), str(payout.rounded(amount)), show(to_float(carried))]
        for name, answers, earned, amount, carried in payout.lines
    ]
    total = ["Total", "", "", str(payout.total), ""]
    return f"{heading}\n" + columns(
        ["Person", "Answers", "Earned", f"Pay ({payout.currency})", "Carried"], [*rows, total]
    )
