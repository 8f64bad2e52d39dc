"""Progress and spend, in a terminal or a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module

from labelsure.live.state.status import Status


def is_shown(wanted: bool | None) -> bool:
    """Unless told, progress is shown only where somebody is watching."""
    return sys.stderr.isatty() or _in_notebook() if wanted is None else wanted


@contextmanager
def showing_progress(wanted: bool | None) -> Iterator[Callable[[Status], None] | None]:
    """Yield what updates it."""
    if not is_shown(wanted):
        yield None
        return
    if _in_notebook():
        shown = import_module("IPython.display").display({"text/plain": "Starting"}, raw=True, display_id=True)
        yield lambda status: shown.update(_as_bundle(status), raw=True)
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(12), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        row = bar.add_task("Starting", total=None)
        yield lambda status: bar.update(row, total=status.tasks, completed=status.settled, description=status.progress)


def _in_notebook() -> bool:
    return "ipykernel" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _as_bundle(status: Status) -> dict[str, str]:
    """Rich's own bar would need widgets, which many notebooks lack."""
    bar = f'<progress value="{status.settled}" max="{status.tasks}"></progress>'
    return {"text/plain": status.progress, "text/html": f"{bar} {status.progress}"}
