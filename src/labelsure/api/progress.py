"""Progress and spend, in a terminal or a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from labelsure.live.state.status import Status


@contextmanager
def showing_progress(wanted: bool | None) -> Iterator[Callable[[Status], None] | None]:
    """Yield what updates it. Unless told, it is shown only where somebody is watching."""
    in_notebook = "ipykernel" in sys.modules
    if not (sys.stderr.isatty() or in_notebook if wanted is None else wanted):
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    # A notebook takes a line that is rewritten as a terminal does, and then needs no widgets.
    console = Console(
        stderr=True, force_jupyter=False, force_terminal=in_notebook or None, width=110 if in_notebook else None
    )
    columns = BarColumn(20), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=console, refresh_per_second=2, redirect_stdout=False, redirect_stderr=False) as bar:
        row = bar.add_task("Starting", total=None)
        yield lambda status: bar.update(row, total=status.tasks, completed=status.settled, description=status.progress)
