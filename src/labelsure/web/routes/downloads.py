"""The requester's files, as `export` and `payouts` write them."""

from typing import Literal

from fastapi import Response

from labelsure.errors import InputError
from labelsure.live.campaign import LiveCampaign
from labelsure.live.export import Export
from labelsure.live.people import payouts
from labelsure.web import forms
from labelsure.web.routes.context import AppContext

File = Literal["labels.csv", "certificate.json", "answers.csv"]
PayoutFormat = Literal["csv", "paypal", "prolific", "crowd"]


def export(campaign: LiveCampaign, file: File) -> Response:
    delivered = Export.of(campaign)
    if file == "certificate.json":
        return _attachment(file, delivered.result.certificate.to_json())
    return _attachment(file, (delivered.labels() if file == "labels.csv" else delivered.answers()).write_csv())


def record_payout(context: AppContext, form: forms.Pay) -> None:
    """Record what was shown as due, though more may have been earned since. A repeat changes nothing."""
    with context.campaign.writing() as change:
        recorded, due = payouts.recorded(context.campaign), payouts.due(context.campaign)
        if not 1 <= form.number <= due.number:
            raise InputError(f"The next payout is number {due.number}, not {form.number}.")
        if form.number < due.number:
            if form.total not in (None, total := recorded[form.number - 1].total):
                raise InputError(f"Payout {form.number} is recorded already, with {total}. Look at the overview again.")
            return
        versions = (
            each
            for each in (due, *context.overviews.shown)
            if (each.number, each.currency) == (due.number, due.currency)
        )
        shown = next((each for each in versions if form.total in (None, each.total)), None)
        if shown is None:
            raise InputError(
                f"{due.total} is due now, not {form.total}. Nothing is recorded. Look at the overview again."
            )
        payouts.enter(change, shown)


def payout(context: AppContext, number: int, layout: PayoutFormat, invitation: int | None) -> Response:
    """The layout "crowd" is Prolific's, for only those who joined by an open invitation."""
    paid, name = payouts.numbered(context.campaign, number), f"payout-{number}-{layout}"
    if layout == "crowd":
        paid = paid.only({payee for payee in paid.payees if context.keys.joined_by(payee)})
    if invitation is not None and layout != "csv":
        paid = paid.only({payee for payee in paid.payees if context.keys.joined_by(payee) == invitation})
        name += f"-{invitation}"
    table = payouts.table(context.campaign, paid, "prolific" if layout == "crowd" else layout)
    return _attachment(f"{name}.csv", table.write_csv(include_header=layout == "csv"))


def _attachment(name: str, text: str) -> Response:
    kind = "text/csv" if name.endswith(".csv") else "application/json"
    return Response(text, media_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})
