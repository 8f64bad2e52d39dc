"""The requester's files: the same bytes as `export` and `payouts` write."""

from typing import Literal

from fastapi import Response

from labelsure.errors import InputError
from labelsure.live import payouts
from labelsure.live.campaign import LiveCampaign
from labelsure.live.export import Export
from labelsure.web.forms import Layout

File = Literal["labels.csv", "certificate.json", "answers.csv"]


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


def payout(campaign: LiveCampaign, number: int, layout: Layout) -> Response:
    recorded = payouts.recorded(campaign)
    if not 1 <= number <= len(recorded):
        raise InputError(f"There is no payout {number}. Recorded so far: {len(recorded)}.")
    table = payouts.table(campaign, recorded[number - 1], layout)
    return _attachment(f"payout-{number}-{layout}.csv", table.write_csv(include_header=layout == "csv"))


def _attachment(name: str, text: str) -> Response:
    kind = "text/csv" if name.endswith(".csv") else "application/json"
    return Response(text, media_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})
