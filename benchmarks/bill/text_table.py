"""Print the bills of cases with text beside the peers', without embeddings and with them.

Each part's figures are kept in --results, and the tables join all that is there, so the slow peers run only once.
"""

import argparse
import json
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.bill.comparing import Row, parse, print_bills
from benchmarks.bill.jobs import Job, Runs
from labelsure import InputError, tables
from labelsure.experiments.spread import spread

PARTS = "peers", "no-text", "n-grams", "embeddings"  # the last three are labelsure's
# For each table: labelsure's part, the columns beside it, and the peer that it is judged against.
_TABLES = {
    "Without embeddings": ("n-grams", ("no-text", "blind", "offline"), "offline"),
    "With embeddings": ("embeddings", ("proxy", "stock"), "stock"),
}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks text-bill", description=__doc__)
    parser.add_argument("--results", type=Path, required=True, metavar="DIR", help="where the figures are kept")
    parser.add_argument("--parts", nargs="*", choices=PARTS, help="what to run anew: by default all; none only prints")
    parser.add_argument("--vectors", type=Path, metavar="DIR", help="holds CASE.npy, with a row for each text")
    args = parse(parser, arguments)
    if args.parts is None:
        args.parts = [part for part in PARTS if args.vectors or part != "embeddings"]
    if "embeddings" in args.parts and not args.vectors:
        parser.error("the part embeddings needs --vectors")
    try:
        for done in spread(partial(_run, args), list(product(args.cases, args.parts)), processes=args.processes):
            print(done, file=sys.stderr)
    except InputError as error:
        parser.error(str(error))
    for title, table in _TABLES.items():
        print(f"{title}:\n")
        _print_table({case: _kept(args.results / case) for case in args.cases}, *table)
        print()
    return 0


def _run(args: argparse.Namespace, case_and_part: tuple[str, str]) -> str:
    case, part = case_and_part
    job = Job.read(args.folder, case)
    texts, vectors = _content(job, args.folder / case / "tasks.csv.gz", args.vectors and args.vectors / f"{case}.npy")
    if part == "peers":
        from benchmarks.bill.text_peers import cheapest

        columns = cheapest(job, texts, vectors, args.runs)
    else:
        options = {"texts": part != "no-text" and texts, "embeddings": vectors if part == "embeddings" else None}
        columns = {part: job.run_labelsure(args.runs, **options)}
    (args.results / case).mkdir(parents=True, exist_ok=True)
    for name, figures in columns.items():
        (args.results / case / f"{name}.json").write_text(json.dumps(figures._asdict()), encoding="utf-8")
    return f"{case}: " + ", ".join(f"{name} {figures.cost:.3f}" for name, figures in columns.items())


def _content(job: Job, texts_file: Path, vectors_file: Path | None) -> tuple[list[str], np.ndarray | None]:
    """The texts and their vectors, in the order of the job's tasks."""
    table = tables.read_tasks(texts_file)
    task_to_row = {task: row for row, task in enumerate(table["task"])}
    if "text" not in table or not all(task in task_to_row for task in job.answers.tasks):
        raise InputError(f"{texts_file} needs a column text, and a row for each task of truth.csv.gz")
    rows = [task_to_row[task] for task in job.answers.tasks]
    if vectors_file and (not vectors_file.is_file() or len(vectors := np.load(vectors_file)) != len(table)):
        raise InputError(f"{vectors_file} must hold one vector for each row of {texts_file}")
    return table["text"].gather(rows).to_list(), vectors_file and vectors[rows]


def _kept(folder: Path) -> dict[str, dict]:
    return {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in folder.glob("*.json")}


def _print_table(case_to_columns: dict[str, dict], ours: str, others: Sequence[str], against: str) -> None:
    def lacking(names: Iterable[str]) -> list[str]:
        return [f"{name} of {case}" for name in names for case, kept in case_to_columns.items() if name not in kept]

    if missing := lacking([ours, against]):
        print(f"Not run yet: {tables.listed(missing, 3)}.")
        return
    others = [name for name in others if not lacking([name])]
    rows = [
        Row(case, Runs(**kept[ours]), {name: kept[name]["cost"] for name in others}, kept[against]["pipeline"])
        for case, kept in case_to_columns.items()
    ]
    print_bills(rows, against)
