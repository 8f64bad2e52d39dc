"""The commands that run on recorded or simulated answers: `replay`, `simulate` and `demo`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from labelsure.cli.reading import reads_tables
from labelsure.errors import InputError, needs_extra

if TYPE_CHECKING:
    from labelsure.experiments.records import Study

_REPLAY_POLICIES = "adaptive (the default), ccb-ns, ccb-s, ccb-se, epsilon-greedy or majority. Repeat it to compare."
_SIMULATE_POLICIES = (
    "adaptive, ccb-ns, ccb-s, ccb-se, epsilon-greedy, explore-then-auction or majority. "
    "Repeat it to compare. By default, those that the scenario names."
)

Runs = Annotated[int, typer.Option("--runs", min=1, help="How many times to run each policy.")]
Seed = Annotated[int | None, typer.Option("--seed", min=0, help="Makes the runs repeatable.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]
Report = Annotated[
    Path | None, typer.Option("--report", metavar="F.html", dir_okay=False, help="Also write a page with plots.")
]
Processes = Annotated[
    int | None,
    typer.Option("--processes", min=1, help="How many to run in. By default, all cores if the work is long."),
]
Scheduler = Annotated[str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")]


def _name_of(file: Path) -> str:
    """For a title. It includes the folder, since many jobs give their files the same names."""
    return f"{file.parent.resolve().name}/{file.name}"


def _show(run: Callable[[], "Study"], *, json: bool, report: Path | None) -> None:
    """Run a study and show it. What would stop the report is found before the work, not after."""
    from labelsure.report.document import to_json
    from labelsure.report.terminal import print_study

    if report is not None:
        if report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir():
            raise InputError(f"--report must name an .html file in a folder that exists, not {str(report)!r}.")
        with needs_extra("report"):
            from labelsure.report.page import render

    study = run()
    try:
        if json:
            print(to_json(study))
        else:
            print_study(study)
    finally:  # also when the output goes to a pipe that has closed
        if report is not None:
            _write(report, render(study))


def _write(report: Path, page: str) -> None:
    try:
        report.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {report}: {error.strerror}. Give --report another path.") from None
    typer.echo(f"Wrote {report}", err=True)


@reads_tables()
def replay(
    answers: Annotated[
        Path | None, typer.Argument(metavar="[ANSWERS]", help="Recorded answers: task, worker, label.")
    ] = None,
    *,
    truth: Annotated[Path, typer.Option(metavar="FILE", help="The expert's labels: task, label.")],
    prices: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The price of an answer: worker, price. By default, 1 each.")
    ] = None,
    tasks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The tasks' text, to learn from: task, text.")
    ] = None,
    text_columns: Annotated[
        list[str] | None, typer.Option("--text-column", metavar="NAME", help="A column of --tasks. Repeat for more.")
    ] = None,
    embeddings: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A model's name or folder, or a .npy file, for --tasks.")
    ] = None,
    expert_price: Annotated[str, typer.Option(metavar="AMOUNT", help="The price of one label from the expert.")],
    max_error: Annotated[
        list[str],
        typer.Option(metavar="SHARE", help="The share of labels that may be wrong: 0.05 or 5%. Repeat it to compare."),
    ],
    confidence: Annotated[str, typer.Option(metavar="SHARE", help="The chance that the promise is kept.")] = "0.95",
    policies: Annotated[list[str] | None, typer.Option("--policy", metavar="NAME", help=_REPLAY_POLICIES)] = None,
    runs: Runs = 5,
    seed: Seed = None,
    json: Json = False,
    report: Report = None,
    processes: Processes = None,
    scheduler: Scheduler = None,
    options: Any,
) -> None:
    """Show what a past job would have cost."""
    from labelsure import tables
    from labelsure.experiments.content import RecordedTasks
    from labelsure.experiments.replay import replay
    from labelsure.job.target import Target

    def run() -> "Study":
        targets = [Target.of(share, confidence) for share in max_error]
        if tasks is None and (answers is None or text_columns or embeddings):
            needing = "--embeddings" if embeddings else "--text-column" if text_columns else "A replay with no answers"
            raise InputError(f"{needing} needs the tasks. Add --tasks FILE.")
        recorded = None if answers is None else tables.read_answers(answers, options, allow_empty=tasks is not None)
        right = tables.read_truth(truth, options)
        priced = tables.read_prices(prices, options, recorded.workers) if prices and recorded else None
        return replay(
            recorded,
            right,
            priced,
            expert_price=expert_price,
            targets=targets,
            texts=RecordedTasks(tasks, options, text_columns or (), embeddings) if tasks else None,
            policies=policies or ["adaptive"],
            runs=runs,
            seed=seed,
            processes=processes,
            scheduler=scheduler,
            title=f"Replay of {_name_of(answers or truth)}",
        )

    _show(run, json=json, report=report)


def simulate(
    scenario: Annotated[
        str,
        typer.Argument(
            metavar="SCENARIO", help="A TOML file, or paper, market, separated, shared-mistakes, drift or spammers."
        ),
    ] = "paper",
    *,
    policies: Annotated[list[str] | None, typer.Option("--policy", metavar="NAME", help=_SIMULATE_POLICIES)] = None,
    tasks: Annotated[int | None, typer.Option(min=2, help="How many, in place of the scenario's.")] = None,
    known_costs: Annotated[
        bool, typer.Option("--known-costs", help="Tell the policies each bidder's true cost, and pay just that.")
    ] = False,
    runs: Runs = 5,
    seed: Seed = None,
    json: Json = False,
    report: Report = None,
    processes: Processes = None,
    scheduler: Scheduler = None,
) -> None:
    """Compare policies on simulated workers, with regret and payments."""
    from labelsure.experiments.scenario import BUILT_IN, Scenario
    from labelsure.experiments.simulate import simulate

    def run() -> "Study":
        loaded = Scenario.load(scenario, **{} if tasks is None else {"tasks": tasks})
        name = scenario if scenario in BUILT_IN else _name_of(Path(scenario))
        return simulate(
            loaded.posted() if known_costs else loaded,
            policies or (),
            runs=runs,
            seed=seed,
            processes=processes,
            scheduler=scheduler,
            sweep_bids=report is not None,
            title=f"Simulation of {name}" + (", with known costs" if known_costs else ""),
        )

    _show(run, json=json, report=report)


def demo() -> None:
    """Run a whole job offline, on generated data with simulated workers."""
    from rich.console import Console

    from labelsure.experiments.demo import EXPERT_PRICE, TASKS, run_demo
    from labelsure.experiments.tickets import LABELS
    from labelsure.job.money import show
    from labelsure.report.summary import UNKNOWN, TextTable
    from labelsure.report.terminal import print_table

    console = Console(highlight=False)
    console.print(
        f"Sorting {TASKS:,} simulated support tickets into {len(LABELS)} classes. "
        "The workers and the expert are simulated too, and their prices are assumed."
    )
    result, wrong, workers, example, other_costs = run_demo()
    console.print(f'labelsure learns from the text of each, such as "{example}"')
    rows = []
    for worker in workers:
        answers, cost, accuracy, interval = result.workers[worker.name]
        estimate = f"{accuracy:.1%} ({interval[0]:.0%} to {interval[1]:.0%})" if interval else UNKNOWN
        rows.append([worker.name, show(worker.price or 0), f"{answers:,}", show(cost), estimate])
    print_table(
        TextTable("Who was used", ["Worker", "Price", "Answers", "Cost", "Accuracy (95% interval)"], rows), console
    )

    alone = EXPERT_PRICE * TASKS
    costs = {"Only the expert": alone, **other_costs, "The text and the workers": result.cost}
    rows = [[means, show(cost)] for means, cost in costs.items()]
    print_table(TextTable("What the same promise costs", ["With", "Cost"], rows), console)

    console.print(f"\n{result}")
    console.print(
        f"The expert alone would cost {show(alone)}: a saving of {1 - result.cost / alone:.0%}.", style="bold"
    )
    console.print(f"The true labels are known here: {wrong:,} delivered labels ({wrong / TASKS:.1%}) are wrong.")
