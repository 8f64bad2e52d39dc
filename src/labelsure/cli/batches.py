from pathlib import Path
from typing import Annotated

import typer

from labelsure.cli.live import Folder, command
from labelsure.errors import needs_extra


def batches(
    folder: Folder,
    xlsx: Annotated[bool, typer.Option("--xlsx", help="Write workbooks with a drop-down, in place of CSV.")] = False,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Folder to use; DIR/batches if none.")] = None,
) -> None:
    """Write each person's open requests to a file."""
    with needs_extra("live"):
        from labelsure.live.campaign import LiveCampaign
        from labelsure.live.people.batches import write_batches

    with LiveCampaign.open(folder) as campaign:
        written = write_batches(campaign, output or folder / "batches", ".xlsx" if xlsx else ".csv")
    for batch in written:
        print(f"{batch.path}: {batch.requests:,} open for {batch.name}" + " (kept as it was)" * (not batch.written))
    if written:
        print(f"When one comes back with its label column filled in: {command('ingest', folder)} FILE")
    else:
        print(f"No person has work to do. Next: {command('run', folder)}")


def ingest(
    folder: Folder,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Batch files, filled in wholly or in part.")],
    by: Annotated[str | None, typer.Option(help="Who in the expert's team answered, if not the addressee.")] = None,
) -> None:
    """Record the answers in batch files. Until the next run, doing it again takes up corrected cells."""
    with needs_extra("live"):
        from labelsure.live.campaign import LiveCampaign
        from labelsure.live.people import batches

    with LiveCampaign.open(folder) as campaign:
        for file in files:
            new, corrected, known, unasked = batches.ingest(campaign, file, by)
            others = f", {corrected:,} corrected" * bool(corrected) + f", {known:,} already recorded" * bool(known)
            print(f"{file}: {new:,} new answers{others}.")
            if unasked:
                print(
                    f"{unasked:,} answers were left out, because the ledger has not asked for them. That happens after "
                    "a backup is restored. Keep the file, and ingest it again after each run: they may be asked yet."
                )
        waiting = sum(worker.waiting for worker in campaign.status().workers)
    print(f"{waiting:,} requests are still open." if waiting else f"Next: {command('run', folder)}")
