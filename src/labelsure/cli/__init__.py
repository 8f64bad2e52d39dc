"""The `labelsure` command. Each module here parses, calls and shows; it imports what it calls only when run."""

import atexit
import gc
import sys
from pkgutil import resolve_name
from typing import Annotated

import typer

from labelsure.cli.exit_status import BAD_INPUT, FAILED
from labelsure.errors import InputError, LabelsureError

# "module:function", in the order that --help shows.
COMMANDS: list[str] = [
    # Try it
    "studies:demo",
    "studies:simulate",
    # Answers that you already have
    "studies:replay",
    "aggregate:aggregate",
    # Live campaigns
    "init:init",
    "run:run",
    "next:next_",
    "serve:serve",
    "status:status",
    "batches:batches",
    "batches:ingest",
    "export:export",
    "export:verify",
    "payouts:payouts",
]

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can show local variables, and so keys
    rich_markup_mode=None,  # plain help starts much sooner
)
for command in COMMANDS:
    app.command(command.partition(":")[2].removesuffix("_"))(resolve_name(f"{__name__}.{command}"))


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"labelsure {version('labelsure')}")
        raise typer.Exit


@app.callback()
def _labelsure(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Label data with LLMs and people to an assured error rate, at the lowest cost."""
    # The collections at exit take a fifth of a second once Numba is loaded. Only users' own functions can need them.
    if context.invoked_subcommand not in ("run", "next", "serve"):
        atexit.register(gc.freeze)


def main() -> None:
    gc.set_threshold(50_000)  # at Python's 700, a tenth of a short command goes on searching libraries for garbage
    try:
        app(prog_name="labelsure")
    except LabelsureError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
