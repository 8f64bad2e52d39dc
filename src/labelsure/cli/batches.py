from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelsure.cli.live import Folder, command
from labelsure.errors import needs_extra

if TYPE_CHECKING:
    from labelsure.live.campaign import LiveCampaign

Xlsx = Annotated[bool, typer.Option("--xlsx", help="Write workbooks with a drop-down, in place of CSV.")]
By = Annotated[str | None, typer.Option(help="Who in the expert's team answered, if not the addressee.")]


def batches(
    folder: Folder,
    xlsx: Xlsx = False,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Folder to use; DIR/batches if none.")] = None,
) -> None:
    """Write each person's open requests to a file."""
    with needs_extra("live"):
        from labelsure.live.campaign import LiveCampaign

    with LiveCampaign.open(folder) as campaign:
        written = write(campaign, output or folder / "batches", xlsx=xlsx)
    if written:
        print(f"When one comes back with its label column filled in: {command('ingest', folder)} FILE")
    else:
        print(f"No person has work to do. Next: {command('run', folder)}")


def ingest(
    folder: Folder,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Batch files, filled in wholly or in part.")],
    by: By = None,
) -> None:
    """Record the answers in batch files. Until the next run, doing it again takes up corrected cells."""
    with needs_extra("live"):
        from labelsure.live.campaign import LiveCampaign

    with LiveCampaign.open(folder) as campaign:
        record(campaign, files, by)
        waiting = sum(worker.waiting for worker in campaign.status().workers)
    print(f"{waiting:,} requests are still open." if waiting else f"Next: {command('run', folder)}")


def write(campaign: LiveCampaign, folder: Path, *, xlsx: bool) -> list[Path]:
    from labelsure.live.people.batches import write_batches

    written = write_batches(campaign, folder, ".xlsx" if xlsx else ".csv")
    for batch in written:
        print(f"{batch.path}: {batch.requests:,} open for {batch.name}" + " (kept as it was)" * (not batch.written))
    return [batch.path for batch in written]


def record(campaign: LiveCampaign, files: list[Path], by: str | None) -> None:
    from labelsure.live.people import batches

    for file in files:
        new, corrected, known, unasked = batches.ingest(campaign, file, by)
        others = f", {corrected:,} corrected" * bool(corrected) + f", {known:,} already recorded" * bool(known)
        print(f"{file}: {new:,} new answers{others}.")
        if unasked:
            print(
                f"{unasked:,} answers were left out, because the ledger has not asked for them. That happens after "
                "a backup is restored. Keep the file, and ingest it again after each run: they may be asked yet."
            )
