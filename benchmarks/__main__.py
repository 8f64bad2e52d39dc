"""Time each case beside its peer, as a Markdown table.

`bill FOLDER` compares bills, `text-bill FOLDER` does so on cases with text, and `tune FOLDER` tunes the router.
"""

import argparse
import pkgutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import benchmarks
from benchmarks import Case
from benchmarks.markdown import print_header, print_row
from benchmarks.measure import Measurement, measure

_COMMANDS = {
    "bill": "benchmarks.bill.table",
    "text-bill": "benchmarks.bill.text_table",
    "tune": "benchmarks.bill.tuning",
}


def main() -> int:
    if module := _COMMANDS.get("".join(sys.argv[1:2])):
        return import_module(module).main(sys.argv[2:])
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="run only the cases whose names start so")
    parser.add_argument("--quick", action="store_true", help="small inputs: shows that the cases run, and no more")
    parser.add_argument("--list", action="store_true", help="print the cases' names")
    args = parser.parse_args()
    chosen = [(module, case) for module, case in _find(args.quick) if case.name.startswith(tuple(args.names) or "")]
    if not chosen:
        parser.error("no case has such a name; --list shows them")
    if args.list:
        print(*(case.name for _, case in chosen), sep="\n")
        return 0

    print_header("Case", "Ours", "Peer", "Time ratio", "Memory ratio", "Notes")
    status = 0
    for module, case in chosen:
        try:
            print_row(case.name, *_cells(case, *_run(module, case, args.quick), judged=not args.quick))
        except subprocess.CalledProcessError as error:
            print_row(case.name, "failed", "", "", "", "")
            print(error.stderr, file=sys.stderr)
            status = 1
    return status


def _find(quick: bool) -> Iterator[tuple[str, Case]]:
    for found in pkgutil.iter_modules(benchmarks.__path__, "benchmarks."):
        if cases := getattr(import_module(found.name), "cases", None):
            yield from ((found.name, case) for case in cases(quick))


def _run(module: str, case: Case, quick: bool) -> tuple[Measurement, Measurement | None]:
    with tempfile.TemporaryDirectory() as folder:

        def fastest(part: str, repeats: int) -> Measurement | None:
            if getattr(case, part) is None:
                return None
            tries = [measure(module, case, part, quick, Path(folder)) for _ in range(repeats)]
            return min(tries, key=lambda one: one.seconds)

        fastest("prepare", 1)
        repeats = 1 if quick else case.repeats
        return fastest("ours", repeats), fastest("peer", repeats)


def _cells(case: Case, ours: Measurement, peer: Measurement | None, *, judged: bool) -> list[str]:
    def ratio(value: float, target: float | None) -> str:
        verdict = "" if target is None or not judged else ": met" if value <= target else ": MISSED"
        return f"{value:.3g}" + ("" if target is None else f" (target {target:.3g}{verdict})")

    aim = f"aim: {case.aim}" if case.aim else ""
    if peer is None:
        return [_describe(ours), "", "", "", aim]
    ratios = ratio(ours.seconds / peer.seconds, case.time), ratio(ours.megabytes / peer.megabytes, case.memory)
    return [_describe(ours), f"{case.peer_name}: {_describe(peer)}", *ratios, aim]


def _describe(one: Measurement) -> str:
    figures = [f"{name} {_figure(value)}" for name, value in one.figures.items()]
    return ", ".join([f"{one.seconds:.3g} s ({one.cpu:.3g} s CPU)", f"{one.megabytes:,.0f} MB", *figures])


def _figure(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


if __name__ == "__main__":
    sys.exit(main())
