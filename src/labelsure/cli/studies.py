"""What `replay` and `simulate` share: their options, and how they show a study."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelsure.errors import InputError, needs_extra

if TYPE_CHECKING:
    from labelsure.experiments.records import Study

Policies = Annotated[
    list[str] | None,
    typer.Option(
        "--policy",
        metavar="NAME",
        help="adaptive (the default), ccb-ns, ccb-s, ccb-se, epsilon-greedy or majority. Repeat it to compare.",
    ),
]
Runs = Annotated[int, typer.Option("--runs", min=1, help="How many times to run each policy.")]
Seed = Annotated[int | None, typer.Option("--seed", min=0, help="Makes the runs repeatable.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]
Report = Annotated[
    Path | None, typer.Option("--report", metavar="F.html", dir_okay=False, help="Also write a page with plots.")
]
Processes = Annotated[
    int | None,
    typer.Option("--processes", min=1, help="How many to run in. By default, all cores if the work is long."),
]
Scheduler = Annotated[str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")]


def name_of(file: Path) -> str:
    """For a title. It includes the folder, since many jobs give their files the same names."""
    return f"{file.parent.resolve().name}/{file.name}"


def show(run: Callable[[], "Study"], *, json: bool, report: Path | None) -> None:
    """Run a study and show it. What would stop the report is found before the work, not after."""
    from labelsure.report.document import to_json
    from labelsure.report.terminal import print_study

    if report is not None:
        if report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir():
            raise InputError(f"--report must name an .html file in a folder that exists, not {str(report)!r}.")
        with needs_extra("report"):
            from labelsure.report.page import render

    study = run()
    try:
        if json:
            print(to_json(study))
        else:
            print_study(study)
    finally:  # also when the output goes to a pipe that has closed
        if report is not None:
            _write(report, render(study))


def _write(report: Path, page: str) -> None:
    try:
        report.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {report}: {error.strerror}. Give --report another path.") from None
    typer.echo(f"Wrote {report}", err=True)
