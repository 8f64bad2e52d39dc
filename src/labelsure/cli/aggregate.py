"""`labelsure aggregate`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from labelsure.cli.reading import reads_tables
from labelsure.errors import InputError


@reads_tables(without=("truth_column", "price_column", "decimal"))
def aggregate(
    answers: Annotated[str, Argument(help="A table of task, worker and label, or - for standard input.")],
    options: Any,
    method: Annotated[str, Option(metavar="NAME", help="dawid-skene or majority.")] = "dawid-skene",
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the labels here, not as CSV to standard output.")
    ] = None,
    accuracies: Annotated[Path | None, Option(help="Write each worker's estimated accuracy here.")] = None,
    for_spreadsheet: Annotated[
        bool, Option("--for-spreadsheet", help="Write CSV in which no text can act as a formula.")
    ] = False,
) -> None:
    """Turn answers that you already have into labels, with no promise."""
    from labelsure import tables
    from labelsure.api import aggregation

    paths = [path.resolve() for path in (Path(answers), output, accuracies) if path and path != Path("-")]
    if len(set(paths)) < len(paths):
        raise InputError("One file would overwrite another. Give the answers and each output a name of their own.")
    result = aggregation.aggregate(answers, method, **vars(options))
    if accuracies:
        tables.write_table(result.workers, accuracies, for_people=for_spreadsheet)
    tables.write_table(result.frame, output, for_people=for_spreadsheet)
    print(*result.notes, result, sep="\n", file=sys.stderr)
