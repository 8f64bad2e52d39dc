import sys
from pathlib import Path
from typing import Annotated

import typer

from labelsure.cli.exit_status import WAITING
from labelsure.cli.live import Folder
from labelsure.errors import needs_extra


def export(
    folder: Folder,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="File for the labels.")] = None,
    certificate: Annotated[Path | None, typer.Option(help="File for the certificate, as JSON.")] = None,
    answers: Annotated[Path | None, typer.Option(help="File for every answer, fit to be listed as [[held]].")] = None,
    keep_columns: Annotated[
        bool, typer.Option("--keep-columns", help="Add each label's chance of being right, and your own columns.")
    ] = False,
) -> None:
    """Write the labels and their certificate. Without a file, the labels go to standard output."""
    with needs_extra("live"):
        from labelsure.live.campaign import LiveCampaign
        from labelsure.live.export import Export
    from labelsure.tables import write_table

    with LiveCampaign.open(folder) as campaign:
        campaign.protect(output, certificate, answers)
        delivered, phase = Export.of(campaign), campaign.status().phase
        if output or not (certificate or answers):
            write_table(delivered.labels(keep_columns=keep_columns), output)
        if answers:
            write_table(delivered.answers(), answers)
    print(delivered.result, file=sys.stderr)
    if certificate:
        delivered.result.export(certificate=certificate)
        print(f"The certificate's SHA-256 is {delivered.result.certificate.sha256}.", file=sys.stderr)
    if phase != "done":
        raise typer.Exit(WAITING)


def verify(
    certificate: Annotated[Path, typer.Argument(help="The certificate from export.")],
    labels: Annotated[Path, typer.Argument(help="The labels that it should cover.")],
) -> None:
    """Recheck a certificate against its labels. No ledger is needed."""
    from labelsure.assurance.verification import verify_files
    from labelsure.job.target import unlabelled_tasks

    checked = verify_files(certificate, labels)
    expert = checked.expert
    print("The certificate holds.", *filter(None, [checked.promise, unlabelled_tasks(checked.unlabelled)]))
    print(f"The expert was {expert.name!r}, of the kind {expert.kind!r}.")
    if expert.held_labels:
        print(f"{expert.held_labels:,} of the expert's labels were declared by the requester, not asked for.")
    print(f"Secret's SHA-256:      {checked.secret_sha256}\nCertificate's SHA-256: {checked.sha256}")
