"""Which columns and rows of a platform's export are its answers."""

import re
from collections import defaultdict

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.headers import USUAL, plain
from labelsure.tables.platform_records import ANSWER
from labelsure.tables.table import Table, cell, listed

_NOT_DONE = ["rejected", "returned", "expired", "skipped", "timed-out", "timed out", "cancelled", "screened out"]
_LABEL_STUDIO_OWN = {"annotation_id", "annotator", "created_at", "updated_at", "lead_time", "updated_by"}


def from_platform(table: Table) -> Table:
    """Any other table comes back as it is."""
    columns = set(table.columns)
    if {"HITId", "WorkerId"} <= columns:
        return _mechanical_turk(table)
    if "ASSIGNMENT:worker_id" in columns:
        return _toloka(table)
    if {"DataPoint_ID", "Annotator1_ID"} <= columns:
        return _prolific_report(table)
    if table.named("participant_id"):
        return _answered_in(_accepted(table, "status"), ANSWER)
    if {"annotation_id", "annotator", "id"} <= columns:
        return _label_studio(table)
    return table


def _mechanical_turk(table: Table) -> Table:
    if "Reject" in table.columns:  # filled in by the requester, to be uploaded
        table = table.without(cell("Reject") != "", "row", "marked to be rejected")
    table = _accepted(table, "AssignmentStatus")
    pattern = r"(?P<before>(?:Input|Answer)\..*?)_?(?P<number>\d+)(?P<after>(?:\..*)?)"
    groups = _numbered(table, pattern)
    # A HIT holds several items if its inputs and its answers are numbered alike.
    if len(groups) > 1 and all(len({name.partition(".")[0] for name in group}) == 2 for group in groups):
        inputs = [name for name in groups[0] if name.startswith("Input.")]
        overall = [name for name in table.columns if name.startswith("Answer.") and not re.fullmatch(pattern, name)]
        table = _stacked(table.holding(table.frame.drop(overall)), groups)
        table = table.holding(table.frame.filter(pl.any_horizontal(cell(name) != "" for name in inputs)))
        task = _usual("task", "Input.", inputs) or inputs[0]
    else:
        task = _usual("task", "Input.", table.columns) or "HITId"
    return _answered_in(table.assuming(task=task, worker="WorkerId"), "Answer.")


def _toloka(table: Table) -> Table:
    table = _accepted(table, "ASSIGNMENT:status")
    inputs = [name for name in table.columns if name.startswith("INPUT:")]
    own = inputs if len(inputs) == 1 else table.named("ASSIGNMENT:task_id")
    task = _usual("task", "INPUT:", inputs) or next(iter(own), None)
    return _answered_in(table.assuming(task=task, worker="ASSIGNMENT:worker_id"), "OUTPUT:")


def _prolific_report(table: Table) -> Table:
    if "Question" in table.columns:
        several = pl.col("Question").n_unique().over("DataPoint_ID") > 1
        table.refuse(several, "an item has several questions. Keep the rows of one, such as {}.", "Question")
    table = _stacked(table, _numbered(table, r"(?P<before>Annotator)(?P<number>\d+)(?P<after>_.*)"))
    table = table.holding(table.frame.filter(cell("Annotator_ID") != ""))
    return table.assuming(task=table.find("task") or "DataPoint_ID", worker="Annotator_ID", label="Annotator_Response")


def _label_studio(table: Table) -> Table:
    table = table.without(cell("annotator") == "", "task", "that nobody annotated")
    if "was_cancelled" in table.columns:
        table = table.without(cell("was_cancelled").str.to_lowercase() == "true", "cancelled annotation", "(skips)")
    table = _answered_in(table.assuming(worker="annotator"), ANSWER)
    # A flat export does not mark its answers, but they alone can differ within a task.
    tasks = table.frame["id"].n_unique()
    others = [name for name in table.columns if name not in _LABEL_STUDIO_OWN | {"id"}]
    varying = [name for name in others if table.frame.n_unique(["id", name]) > tasks]
    return table.assuming(label=varying[0]) if len(varying) == 1 else table


def _accepted(table: Table, status: str) -> Table:
    for column in table.named(status):
        table = table.without(cell(column).str.to_lowercase().is_in(_NOT_DONE), "row", "of rejected or cancelled work")
    return table


def _answered_in(table: Table, prefix: str) -> Table:
    """Take the label from the columns with this prefix, which the user may leave off."""
    answers = [name for name in table.columns if name.startswith(prefix)]
    if chosen := table.options.label_column:
        return table.choosing(label=prefix + chosen) if prefix + chosen in answers else table
    label = answers[0] if len(answers) == 1 else _usual("label", prefix, answers)
    if answers and not label:
        raise InputError(f"{table.name} answers several questions: {listed(answers)}. Pick one with --label-column.")
    return table.assuming(label=label)


def _usual(role: str, prefix: str, columns: list[str]) -> str | None:
    names = {plain(name.removeprefix(prefix)): name for name in columns if name.startswith(prefix)}
    return next((names[name] for name in " ".join(USUAL[role]).split() if name in names), None)


def _numbered(table: Table, pattern: str) -> list[dict[str, str]]:
    """For each number in the columns' names: those columns, by their names without it."""
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in table.columns:
        if match := re.fullmatch(pattern, name):
            groups[match["number"]][match["before"] + match["after"]] = name
    return list(groups.values())


def _stacked(table: Table, groups: list[dict[str, str]]) -> Table:
    """A row for each row and group."""
    shared = table.frame.drop(name for group in groups for name in group.values())
    parts = [shared.with_columns(**{new: table.frame[old] for new, old in group.items()}) for group in groups]
    return table.holding(pl.concat(parts, how="diagonal_relaxed"))
