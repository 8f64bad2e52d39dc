"""A study, as tables in the terminal."""

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from labelsure.experiments.records import Study
from labelsure.report import summary
from labelsure.report.text import printable

_WORKERS_SHOWN = 6
_WHOLE_NAME = 24  # a name of up to this many characters stays on one line


def print_study(study: Study) -> None:
    console = Console(highlight=False)
    console.print(_text(summary.headline(study)), style="bold")
    console.print()
    console.print(_text(summary.study_title(study)), style="bold")
    for sentence in (summary.facts(study), *study.notes, *summary.remarks(study)):
        console.print(_text(sentence))
    tables = summary.outcomes(study), summary.bill(study), summary.figures(study)
    explained: set[str] = set()
    for table in (*tables, *summary.workers(study, _WORKERS_SHOWN)):
        if table.rows:
            print_table(table, console)
            for term, meaning in table.terms.items():
                if term not in explained:
                    console.print(Text.assemble((f"{term}: ", "bold"), meaning), style="dim")
            explained.update(table.terms)


def print_table(table: summary.TextTable, console: Console) -> None:
    grid = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for i, heading in enumerate(table.header):
        # A long heading wraps, so that the figures and names need not.
        width = max(7, *map(len, heading.split()), *(len(row[i]) for row in table.rows))
        whole = not i and width <= _WHOLE_NAME
        grid.add_column(
            _text(heading), justify="right" if i else "left", overflow="fold", max_width=width, no_wrap=whole
        )
    for y, row in enumerate(table.rows):
        grid.add_row(*(_text(cell, "bold red" if (y, x) in table.missed else "") for x, cell in enumerate(row)))
    console.print()
    console.print(_text(table.title), style="bold")
    console.print(grid)
    if table.note:
        console.print(_text(table.note), style="dim")


def _text(text: str, style: str = "") -> Text:
    """Users' names are neither markup nor commands to the terminal."""
    return Text(printable(text), style)
