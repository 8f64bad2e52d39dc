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
from labelsure import InputError, LabelsureError, tables
from labelsure.embedding import embed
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
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--model", help="the name or folder of the model that makes the embeddings")
    source.add_argument("--vectors", type=Path, metavar="DIR", help="or else: holds CASE.npy, with a row for each text")
    args = parse(parser, arguments)
    possible = [part for part in PARTS if args.model or args.vectors or part != "embeddings"]
    args.parts = possible if args.parts is None else args.parts
    if set(args.parts) - set(possible):
        parser.error("the part embeddings needs --model or --vectors")
    try:
        for done in spread(partial(_run, args), list(product(args.cases, args.parts)), processes=args.processes):
            print(done, file=sys.stderr)
    except LabelsureError as error:
        parser.error(str(error))
    for title, table in _TABLES.items():
        print(f"{title}:\n")
        _print_table({case: _kept(args.results / case) for case in args.cases}, *table)
        print()
    return 0


def _run(args: argparse.Namespace, case_and_part: tuple[str, str]) -> str:
    case, part = case_and_part
    job = Job.read(args.folder, case)
    texts, vectors = _content(job, args, case, part)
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


def _content(job: Job, args: argparse.Namespace, case: str, part: str) -> tuple[list[str], np.ndarray | None]:
    """The texts, and their vectors if the part uses them, in the order of the job's tasks."""
    table = tables.read_tasks(source := args.folder / case / "tasks.csv.gz")
    task_to_row = {task: row for row, task in enumerate(table["task"])}
    if "text" not in table or not all(task in task_to_row for task in job.answers.tasks):
        raise InputError(f"{source} needs a column text, and a row for each task of truth.csv.gz")
    rows = [task_to_row[task] for task in job.answers.tasks]
    texts = table["text"].gather(rows).to_list()
    if part not in ("peers", "embeddings") or not (args.model or args.vectors):
        return texts, None
    if args.model:
        return texts, embed(args.model, texts, progress=sys.stderr.isatty())
    if not (file := args.vectors / f"{case}.npy").is_file() or len(vectors := np.load(file)) != len(table):
        raise InputError(f"{file} must hold one vector for each row of {source}")
    return texts, vectors[rows]


def _kept(folder: Path) -> dict[str, dict]:
    return {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in folder.glob("*.json")}


def _print_table(case_to_columns: dict[str, dict], ours: str, others: Sequence[str], against: str) -> None:
    def lacking(names: Iterable[str]) -> list[str]:
        return [f"{name} of {case}" for name in names for case, kept in case_to_columns.items() if name not in kept]

    if missing := lacking([ours, against]):
        print(f"Not run yet: {tables.listed(missing, 3)}.")
        return
    headings = {name: "labelsure, no text" if name == "no-text" else name for name in others if not lacking([name])}
    rows = [
        Row(
            case,
            Runs(**kept[ours]),
            {headings[name]: kept[name]["cost"] for name in headings},
            kept[against]["pipeline"],
        )
        for case, kept in case_to_columns.items()
    ]
    print_bills(rows, against)
