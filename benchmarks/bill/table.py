"""Print each case's bill beside the peers', as shares of what the expert alone would charge."""

import argparse
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean

from benchmarks.bill.jobs import Job, job_names
from benchmarks.bill.peers import cheapest
from benchmarks.markdown import print_header, print_row
from labelsure.experiments.spread import spread

PEERS = "bargain", "stock", "tuned"


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks bill", description=__doc__)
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

    names, means, broken = args.cases or known, [], 0
    print_header("Case", "labelsure", *PEERS, "labelsure / stock", "Worst run", "Promises broken", "Pipeline of stock")
    results = spread(partial(_compare, args.folder, args.runs), names, processes=args.processes)
    for name, (costs, over, peers) in zip(names, results, strict=True):
        means.append([fmean(costs), *(peers[peer][0] for peer in PEERS), fmean(costs) / peers["stock"][0]])
        broken += over
        print_row(name, *map(_share, [*means[-1], max(costs)]), f"{over} of {args.runs}", str(peers["stock"][1]))
    overall = map(geometric_mean, zip(*means, strict=True))
    print_row("**Geometric mean**", *map(_share, overall), "", f"{broken} of {args.runs * len(names)}", "")
    return 0


def _compare(folder: Path, runs: int, name: str):
    job = Job.read(folder, name)
    costs, errors = zip(*map(job.run_labelsure, range(runs)), strict=True)
    return costs, sum(error > job.max_error + 1e-12 for error in errors), cheapest(job, runs)


def _share(share: float) -> str:
    return f"{share:.3f}"
