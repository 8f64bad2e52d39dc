"""Print each case's bill beside the peers', as shares of what the expert alone would charge. Nobody reads any text."""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.bill.comparing import Row, parse, print_bills
from benchmarks.bill.jobs import Job
from benchmarks.bill.peers import cheapest
from labelsure.experiments.spread import spread

PEERS = "bargain", "stock", "tuned"


def main(arguments: list[str]) -> int:
    args = parse(argparse.ArgumentParser(prog="python -m benchmarks bill", description=__doc__), arguments)
    print_bills(spread(partial(_compare, args.folder, args.runs), args.cases, processes=args.processes), "stock")
    return 0


def _compare(folder: Path, runs: int, name: str) -> Row:
    job = Job.read(folder, name)
    peers = cheapest(job, runs, PEERS)
    return Row(name, job.run_labelsure(runs), {peer: cost for peer, (cost, _) in peers.items()}, str(peers["stock"][1]))
