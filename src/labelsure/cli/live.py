"""What the commands on live campaigns share."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelsure.cli.exit_status import FAILED, WAITING
from labelsure.job.estimate import error_sentence
from labelsure.job.money import show

if TYPE_CHECKING:
    from labelsure.live.state.status import Status

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The campaign's folder.", show_default=False)]


def command(name: str, *paths: Path) -> str:
    return shlex.join(["labelsure", name, *map(str, paths)])


def exit_for(status: Status) -> typer.Exit:
    if status.phase != "done":
        return typer.Exit(WAITING)
    return typer.Exit(FAILED if status.verdict and not status.verdict.passed else 0)


def describe(status: Status, folder: Path, going_on: str = "run") -> str:
    """`going_on` is the command to suggest."""
    rows = [
        [
            worker.name + " (expert)" * worker.expert,
            worker.kind if worker.presence == "here" or worker.kind == "held" else f"{worker.kind}, {worker.presence}",
            "" if worker.price is None else show(worker.price),
            f"{worker.answers:,}" + f" + {worker.held:,} held" * bool(worker.held),
            f"{worker.waiting:,}",
            show(worker.cost),
        ]
        for worker in status.workers
    ]
    lines = [status.progress]
    if status.reserved:
        lines.append(f"The open requests can cost up to {show(status.reserved)} more.")
    if status.expert_alone is not None:
        lines.append(f"The expert alone would cost {show(status.expert_alone)}.")
    if sentence := status.by_text.sentence:
        lines.append(sentence)
    if status.max_strikes:
        lines.append(f"Audit: {status.strikes:,} of {status.max_strikes:,} strikes.")
    if sentence := error_sentence(status.error_rate):
        lines.append(sentence)
    lines += ["", columns(["Worker", "Kind", "Price", "Answers", "Waiting", "Cost"], rows, left=2), ""]
    if status.classes and status.max_strikes:
        lines += [_classes(status), ""]
    return "\n".join([*lines, *status.findings, _next_step(status, folder, going_on)])


def _classes(status: Status) -> str:
    rows = [
        [
            each.label,
            f"{each.tasks:,}",
            *("" if share is None else f"{share:.0%}" for share in (each.recall, each.precision)),
            *([str(each.share)] if each.share else []),
        ]
        for each in status.classes_to_show
    ]
    hidden = len(status.classes) - len(rows)
    more = f"\nand {hidden:,} more classes, which `status --json` lists" * bool(hidden)
    share = ["True share (95% interval)"] if status.error_rate else []
    return columns(["Class", "Tasks", "Estimated recall", "Estimated precision", *share], rows) + more


def columns(header: Sequence[str], rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """A plain table, which starts sooner than Rich's. The first `left` columns are text, and the rest numbers."""
    cells = [[cell if cell.isprintable() else ascii(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(cell.ljust(widths[i]) if i < left else cell.rjust(widths[i]) for i, cell in enumerate(row)).rstrip()
        for row in cells
    )


def _next_step(status: Status, folder: Path, going_on: str) -> str:
    run, waited = command(going_on, folder), [worker for worker in status.workers if worker.waiting]
    serve = command("serve", folder)
    match status.phase:
        case "done" if status.verdict:
            return "Done."
        case "done":
            verdict = "Done, and assured" if status.assured else "Done, but not assured: this policy is not audited"
            return f"{verdict}. Next: {command('export', folder)} -o labels.csv --certificate certificate.json"
        case "waiting":
            by_file = any(worker.kind == "person" for worker in waited)
            step = f"{command('next', folder)}, which writes their sheets" if by_file else run
            if any(worker.kind == "python" for worker in waited):
                step = "run the Python program that made this folder again"
            return f"Waiting for {', '.join(worker.name for worker in waited)}. Next: {step}"
        case "no-workers":
            return f"Waiting for workers to join, bid or come back. List one in campaign.toml, or invite some: {serve}"
        case "paused":
            return f"Paused. To go on: {command('run', folder)} --resume"
        case "budget":
            return f"Stopped by the budget. Raise it in campaign.toml, then: {run}"
        case "expert-limit":
            budget = "set a budget, or " * (status.budget is None and not status.lost_workers)
            return f"{expert_warning(status)} To agree: {run} --yes. Or {budget}add or invite workers: {serve}"
    return f"Ready for the next round. Next: {run}"


def expert_warning(status: Status) -> str:
    wanted, forecast = status.expert_wanted or 0, status.expert_forecast
    cost = show(status.expert_cost or 0)
    if status.lost_workers:
        return f"No worker is left. Going on would bring the expert to at most {wanted:,} tasks, costing {cost}."
    surprise = f", where the forecast was at most {forecast:,}" if forecast and forecast < wanted else ""
    return f"The next round would bring the expert to {wanted:,} tasks, costing {cost}{surprise}."
