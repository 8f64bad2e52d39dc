"""What the commands that compare bills share: their arguments, and the table that they print."""

import argparse
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks.bill.jobs import Runs, job_names
from benchmarks.markdown import print_header, print_row


class Row(NamedTuple):
    case: str
    ours: Runs
    others: Mapping[str, float]  # costs, by heading; the same headings in every row
    pipeline: str  # of the peer that labelsure is judged against


def parse(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="holds cases.csv and a folder for each case")
    parser.add_argument("cases", nargs="*", metavar="CASE", help="by default, all")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--processes", type=int, default=1, help="how many cases to run at once")
    args = parser.parse_args(arguments)
    if not (args.folder / "cases.csv").is_file():
        parser.error(f"{args.folder} has no cases.csv; docs/data.md describes the form")
    known = job_names(args.folder)
    if set(args.cases) - set(known) or args.runs < 1:
        parser.error(f"give --runs 1 or more, and cases from: {', '.join(known)}")
    args.cases = args.cases or known
    return args


def print_bills(rows: Iterable[Row], against: str) -> None:
    means, broken, runs = [], 0, 0
    for case, ours, others, pipeline in rows:
        if not means:
            closing = f"labelsure / {against}", "Worst run", "Promises broken", f"Pipeline of {against}"
            print_header("Case", "labelsure", *others, *closing)
        means.append([ours.cost, *others.values(), ours.cost / others[against]])
        broken, runs = broken + ours.broken, runs + ours.count
        print_row(f"`{case}`", *map(_share, [*means[-1], ours.worst]), f"{ours.broken} of {ours.count}", pipeline)
    overall = map(geometric_mean, zip(*means, strict=True))
    print_row("**Geometric mean**", *map(_share, overall), "", f"{broken} of {runs}", "")


def _share(share: float) -> str:
    return f"{share:.3f}"
