"""`labelsure replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from labelsure.cli import studies
from labelsure.cli.reading import reads_tables

if TYPE_CHECKING:
    from labelsure.experiments.records import Study


@reads_tables()
def replay(
    answers: Annotated[Path, typer.Argument(metavar="ANSWERS", help="Recorded answers: task, worker, label.")],
    *,
    truth: Annotated[Path, typer.Option(metavar="FILE", help="The expert's labels: task, label.")],
    prices: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The price of an answer: worker, price. By default, 1 each.")
    ] = None,
    expert_price: Annotated[str, typer.Option(metavar="AMOUNT", help="The price of one label from the expert.")],
    max_error: Annotated[
        list[str],
        typer.Option(metavar="SHARE", help="The share of labels that may be wrong: 0.05 or 5%. Repeat it to compare."),
    ],
    confidence: Annotated[str, typer.Option(metavar="SHARE", help="The chance that the promise is kept.")] = "0.95",
    policies: studies.Policies = None,
    runs: studies.Runs = 5,
    seed: studies.Seed = None,
    json: studies.Json = False,
    report: studies.Report = None,
    processes: studies.Processes = None,
    scheduler: studies.Scheduler = None,
    options: Any,
) -> None:
    """Show what a past job would have cost."""
    from labelsure import tables
    from labelsure.experiments.replay import replay
    from labelsure.job.target import Target

    def run() -> "Study":
        targets = [Target.of(share, confidence) for share in max_error]
        recorded = tables.read_answers(answers, options)
        return replay(
            recorded,
            tables.read_truth(truth, options),
            None if prices is None else tables.read_prices(prices, options, recorded.workers),
            expert_price=expert_price,
            targets=targets,
            policies=policies or ["adaptive"],
            runs=runs,
            seed=seed,
            processes=processes,
            scheduler=scheduler,
            title=f"Replay of {studies.name_of(answers)}",
        )

    studies.show(run, json=json, report=report)
