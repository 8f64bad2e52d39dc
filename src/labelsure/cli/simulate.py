"""`labelsure simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelsure.cli import studies

if TYPE_CHECKING:
    from labelsure.experiments.records import Study


def simulate(
    scenario: Annotated[
        str,
        typer.Argument(
            metavar="SCENARIO", help="A TOML file, or paper, market, separated, shared-mistakes, drift or spammers."
        ),
    ] = "paper",
    *,
    policies: Annotated[
        list[str] | None,
        typer.Option(
            "--policy",
            metavar="NAME",
            help="adaptive, ccb-ns, ccb-s, ccb-se, epsilon-greedy, explore-then-auction or majority. "
            "Repeat it to compare. By default, those that the scenario names.",
        ),
    ] = None,
    tasks: Annotated[int | None, typer.Option(min=2, help="How many, in place of the scenario's.")] = None,
    known_costs: Annotated[
        bool, typer.Option("--known-costs", help="Tell the policies each bidder's true cost, and pay just that.")
    ] = False,
    runs: studies.Runs = 5,
    seed: studies.Seed = None,
    json: studies.Json = False,
    report: studies.Report = None,
    processes: studies.Processes = None,
    scheduler: studies.Scheduler = None,
) -> None:
    """Compare policies on simulated workers, with regret and payments."""
    from labelsure.experiments.scenario import BUILT_IN, Scenario
    from labelsure.experiments.simulate import simulate

    def run() -> "Study":
        loaded = Scenario.load(scenario, **{} if tasks is None else {"tasks": tasks})
        name = scenario if scenario in BUILT_IN else studies.name_of(Path(scenario))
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

    studies.show(run, json=json, report=report)
