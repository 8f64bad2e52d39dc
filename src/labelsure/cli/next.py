from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelsure.cli.batches import By, Xlsx, record, write
from labelsure.cli.live import Folder, command, describe, exit_for
from labelsure.cli.run import Yes, drive
from labelsure.errors import needs_extra

if TYPE_CHECKING:
    from labelsure.live.campaign import LiveCampaign


def next_(
    folder: Folder,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]", help="Sheets that came back.")] = None,
    xlsx: Xlsx = False,
    by: By = None,
    yes: Yes = False,
) -> None:
    """Take filled sheets and write the next ones. At the end, write the labels and their certificate."""
    with needs_extra("live"):
        from labelsure.live.campaign import LiveCampaign

    xlsx = xlsx or any(folder.glob("batches/*.xlsx"))
    with LiveCampaign.start(folder) as campaign:
        record(campaign, files or [], by)
        status = drive(campaign, yes=yes)
        if status.phase == "done" and status.verdict:
            print(campaign.result())
        elif status.phase == "done":
            _deliver(campaign)
        elif status.phase == "waiting" and (sheets := write(campaign, folder / "batches", xlsx=xlsx)):
            print(status.progress, *status.findings, sep="\n")
            print(f"When the label column is filled in: {command('next', folder, *sheets)}")
        else:
            print(describe(status, folder, going_on="next"))
    raise exit_for(status)


def _deliver(campaign: LiveCampaign) -> None:
    from labelsure.live.config.folder import make_folder
    from labelsure.live.export import Export
    from labelsure.tables import write_table

    folder = campaign.folder / "result"
    labels, certificate = folder / "labels.csv", folder / "certificate.json"
    campaign.protect(labels, certificate)
    make_folder(folder)
    delivered = Export.of(campaign)
    write_table(delivered.labels(keep_columns=True), labels)
    delivered.result.export(certificate=certificate)
    print(delivered.result)
    print(f"Wrote {labels} and {certificate}. Anyone can recheck them: {command('verify', certificate, labels)}")
