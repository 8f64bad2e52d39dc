"""The requester's files, as `export` and `payouts` write them."""

from typing import Literal

from fastapi import Response

from labelsure.errors import InputError
from labelsure.live import payouts
from labelsure.live.campaign import LiveCampaign
from labelsure.live.export import Export
from labelsure.web.site import Site

File = Literal["labels.csv", "certificate.json", "answers.csv"]
Layout = Literal["csv", "paypal", "prolific", "crowd"]


def export(campaign: LiveCampaign, file: File) -> Response:
    delivered = Export.of(campaign)
    if file == "certificate.json":
        return _attachment(file, delivered.certificate.model_dump_json() + "\n")
    return _attachment(file, (delivered.labels() if file == "labels.csv" else delivered.answers()).write_csv())


def record_payout(campaign: LiveCampaign, number: int) -> None:
    """Record what is due, unless this payout has been recorded since it was shown."""
    with campaign.writing() as change:
        if number > len(change.book.payouts) + 1:
            raise InputError(f"The next payout is number {len(change.book.payouts) + 1}, not {number}.")
        if number > len(change.book.payouts):
            payouts.record(campaign)


def payout(site: Site, number: int, layout: Layout) -> Response:
    """The layout "crowd" is Prolific's, for only those who joined by an open invitation: it refuses anyone else."""
    recorded = payouts.recorded(site.campaign)
    if not 1 <= number <= len(recorded):
        raise InputError(f"There is no payout {number}. Recorded so far: {len(recorded)}.")
    paid = recorded[number - 1]
    if layout == "crowd":
        crowd = {name for name, holder in site.keys.holders.items() if holder.invitation}
        paid = paid._replace(lines=[line for line in paid.lines if line.name in crowd])
        if not paid.total:
            raise InputError(f"Payout {number} has nothing for the crowd. Take its CSV instead.")
    table = payouts.table(site.campaign, paid, "prolific" if layout == "crowd" else layout)
    return _attachment(f"payout-{number}-{layout}.csv", table.write_csv(include_header=layout == "csv"))


def _attachment(name: str, text: str) -> Response:
    kind = "text/csv" if name.endswith(".csv") else "application/json"
    return Response(text, media_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})
