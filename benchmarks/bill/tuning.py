"""Tune the router's settings on half of the recorded cases, and judge the result on other cases and other seeds."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.bill.jobs import Job, job_names
from benchmarks.markdown import print_header, print_row
from labelsure import InputError
from labelsure.experiments.spread import spread
from labelsure.job.target import Target
from labelsure.policies.adaptive import Adaptive, RouterSettings

NAMES = [field.name for field in fields(RouterSettings)]
SMALLEST_CLASS = 50  # tasks; the router aims to keep the recall of classes from this size

_read = cache(Job.read)


class Score(NamedTuple):
    log_bills: np.ndarray  # [case, seed]
    lost: int  # the cases in which a class's mean recall is under the floor

    def against(self, other: "Score") -> tuple[float, float]:
        """The mean log of the ratio of the bills, and its standard error. Runs are paired by case and seed."""
        changes = self.log_bills - other.log_bills
        return changes.mean(), changes.std(ddof=1) / changes.size**0.5

    def beats(self, other: "Score") -> bool:
        """Any change reshuffles the audit's luck, so a gain counts only if it is over two standard errors."""
        change, error = self.against(other)
        return change < -2 * error and self.lost <= other.lost


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks tune", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="holds cases.csv and a folder for each case")
    parser.add_argument("settings", nargs="*", metavar="SETTING", help="by default all, which takes hours")
    parser.add_argument("--runs", type=int, default=20, help="seeds for each case")
    parser.add_argument("--factor", type=float, default=1.3, help="each value is tried times this and over this")
    parser.add_argument("--processes", type=int, default=1)
    args = parser.parse_args(arguments)
    if not (args.folder / "cases.csv").is_file() or len(cases := job_names(args.folder)) < 2:
        parser.error(f"{args.folder} needs a cases.csv with two cases or more; docs/data.md describes the form")
    if unknown := set(args.settings) - set(NAMES):
        parser.error(f"RouterSettings has no {', '.join(sorted(unknown))}")
    if args.runs < 2 or not args.factor > 1:
        parser.error("give --runs 2 or more, and a --factor above 1")

    def scorer(cases: Sequence[str], first_seed: int) -> Callable[[RouterSettings], Score]:
        return cache(partial(score, args.folder, cases, range(first_seed, first_seed + args.runs), args.processes))

    training, held_out, default = cases[::2], cases[1::2], RouterSettings()
    print_header("Setting", "Value", "Change in the bill", "Cases with a lost class", "Kept")
    best = tune(default, args.settings or NAMES, args.factor, scorer(training, 0))
    print()
    print_header("On new seeds", "Cases", "Change in the bill", "Cases with a lost class")
    for title, own in ("Training cases", training), ("Held-out cases", held_out):
        before, after = map(scorer(own, args.runs), (default, best))
        print_row(title, ", ".join(own), _change(after, before), f"{after.lost} (before: {before.lost})")
    changed = [f"{name}={getattr(best, name)}" for name in NAMES if getattr(best, name) != getattr(default, name)]
    print(f"\nRouterSettings({', '.join(changed)})")
    return 0


def tune(
    best: RouterSettings, names: Sequence[str], factor: float, score_of: Callable[[RouterSettings], Score]
) -> RouterSettings:
    """One pass of coordinate search."""
    for name in names:
        for tried in neighbours(best, name, factor):
            new, old = score_of(tried), score_of(best)
            print_row(name, str(getattr(tried, name)), _change(new, old), str(new.lost), "yes" * bool(new.beats(old)))
            if new.beats(old):
                best = tried
    return best


def neighbours(settings: RouterSettings, name: str, factor: float) -> Iterator[RouterSettings]:
    """The valid settings in which this one, or one item of it, is a step higher or lower."""
    value = getattr(settings, name)
    items = value if isinstance(value, tuple) else (value,)
    for (place, item), step in product(enumerate(items), (factor, 1 / factor)):
        moved = round(item * step) if isinstance(item, int) else float(f"{item * step:.3g}")
        changed = (*items[:place], moved, *items[place + 1 :])
        if changed != items:
            with suppress(InputError):
                yield replace(settings, **{name: changed if isinstance(value, tuple) else moved})


def score(folder: Path, cases: Sequence[str], seeds: range, processes: int, settings: RouterSettings) -> Score:
    runs = spread(partial(_run, folder, settings), list(product(cases, seeds)), processes=processes)
    bills, margins = np.reshape(list(runs), (len(cases), len(seeds), 2)).transpose(2, 0, 1)
    return Score(np.log(bills), int((margins.mean(1) < 0).sum()))


def _run(folder: Path, settings: RouterSettings, case_and_seed: tuple[str, int]) -> tuple[float, float]:
    """The bill, and how far the lowest recall is above the floor. The worst twentieth of the classes is left out."""
    job = _read(folder, case_and_seed[0])
    cost, delivered = job.labelled(case_and_seed[1], policy=Adaptive(settings))
    sizes, right = np.bincount(job.truth), np.bincount(job.truth, delivered == job.truth)
    recalls = np.sort(right[sizes >= SMALLEST_CLASS] / sizes[sizes >= SMALLEST_CLASS])
    return cost, (recalls[len(recalls) // 20] if len(recalls) else 1) - Target.of(job.max_error).class_floor


def _change(new: Score, old: Score) -> str:
    change, error = new.against(old)
    return f"{np.expm1(change):+.1%} ± {error:.1%}"
