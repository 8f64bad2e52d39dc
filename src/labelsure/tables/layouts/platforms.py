"""Which columns and rows of a platform's export are its answers."""

import re
from collections import defaultdict

import polars as pl

from labelsure.errors import InputError
from labelsure.tables.formats.json_records import ANSWER, STUDIO_ID
from labelsure.tables.headers import USUAL, plain
from labelsure.tables.layouts.lists import exploded, holds_lists, numbered, stacked
from labelsure.tables.layouts.roles import distinct
from labelsure.tables.table import Table, cell, headers

_NOT_DONE = "^(rejected|returned|expired|skipped|timed[- ]out|cancelled|screened out|discarded|draft)$"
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
    if table.named("_unit_id"):  # however the headers were retyped
        table = _untainted(table)
    if {"_unit_id", "_worker_id"} <= columns:
        return _crowdflower(table)
    if {"_task_hash", "answer"} <= columns and columns & {"_annotator_id", "_session_id"}:
        return _prodigy(table)
    if questions := [name for name in table.columns if name.endswith(".responses") and f"{name}.users" in columns]:
        return _argilla(table, questions)
    return table


def _mechanical_turk(table: Table) -> Table:
    if "Reject" in table.columns:  # filled in by the requester, to be uploaded
        table = table.without(cell("Reject") != "", "row", "marked to be rejected")
    table = _radio_buttons(_accepted(table, "AssignmentStatus"))
    pattern = r"(?P<before>(?:Input|Answer)\..*?)_?(?P<number>\d+)(?P<after>(?:\..*)?)"
    groups = numbered(table, pattern)
    # A HIT holds several items if its inputs and its answers are numbered alike.
    if len(groups) > 1 and all(len({name.partition(".")[0] for name in group}) == 2 for group in groups):
        inputs = [name for name in groups[0] if name.startswith("Input.")]
        overall = [name for name in table.columns if name.startswith("Answer.") and not re.fullmatch(pattern, name)]
        table = _radio_buttons(stacked(table.holding(table.frame.drop(overall)), groups))
        table = table.holding(table.frame.filter(pl.any_horizontal(cell(name) != "" for name in inputs)))
        task = _task(table, "Input.", inputs, _most_varied(table, inputs))
    else:
        task = _task(table, "Input.", [name for name in table.columns if name.startswith("Input.")], "HITId")
    return _answered_in(table.assuming(task=task, worker="WorkerId"), "Answer.")


def _radio_buttons(table: Table) -> Table:
    """A group of radio buttons comes as a true-or-false column for each: Answer.good.on, or Answer.quality.good."""
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in table.columns:
        button = re.fullmatch(r"Answer\.(?P<on>.+)\.on|(?P<group>Answer\..+?)\.(?P<value>.+)", name)
        if button and table.frame.select(cell(name).str.to_lowercase().is_in(["true", "false", ""]).all()).item():
            groups[button["group"] or "Answer.choice"][name] = button["on"] or button["value"]
    for group, buttons in groups.items():
        ticked = {value: cell(name).str.to_lowercase() == "true" for name, value in buttons.items()}
        picked = any(table.options.label_column in (name, name.removeprefix("Answer.")) for name in buttons)
        one_each = table.frame.select((pl.sum_horizontal(ticked.values()) <= 1).all()).item()
        if len(buttons) > 1 and one_each and not picked and group not in table.columns:
            choice = pl.coalesce(pl.when(on).then(pl.lit(value)) for value, on in ticked.items())
            table = table.holding(table.frame.with_columns(choice.alias(group)).drop(*buttons))
    return table


def _toloka(table: Table) -> Table:
    table = _accepted(table, "ASSIGNMENT:status")
    inputs = [name for name in table.columns if name.startswith("INPUT:")]
    own = inputs if len(inputs) == 1 else table.named("ASSIGNMENT:task_id")
    task = _task(table, "INPUT:", inputs, next(iter(own), None))
    return _answered_in(table.assuming(task=task, worker="ASSIGNMENT:worker_id"), "OUTPUT:")


def _crowdflower(table: Table) -> Table:
    others = [name for name in table.columns if not name.startswith(("_", "orig_")) and "_gold" not in name]
    # Its answers are not marked, but they alone can differ within a task, or have test questions' answers beside them.
    varying = _varying(table, "_unit_id", others)
    questions = varying or [name for name in others if f"{name}_gold" in table.columns]
    if not questions and len(others) == 1:
        questions = others
    inputs = [name for name in others if name not in questions]
    table = table.assuming(task=_task(table, "", inputs, "_unit_id"), worker="_worker_id")
    return _answered_in(table, "", questions) if questions else table


def _prodigy(table: Table) -> Table:
    """`label` is what was shown. The answer is the option in `accept`, or else whether the label was accepted."""
    table = table.without(cell("answer") == "ignore", "row", "that the annotator ignored")
    if choices := "accept" in table.columns:
        table = table.without(cell("answer") == "reject", "row", "that the annotator rejected")
    worker = "_annotator_id" if "_annotator_id" in table.columns else "_session_id"
    task = _task(table, "", [*table.named("id"), "_task_hash"], "_task_hash")
    return table.assuming(task=task, worker=worker, label="accept" if choices else "answer")


def _argilla(table: Table, questions: list[str]) -> Table:
    if (chosen := table.options.label_column) and f"{chosen}.responses" in questions:
        table = table.choosing(label=f"{chosen}.responses")
    table = _answered_in(table, "", questions)
    label = table.need("label")
    lists = [f"{label}.users", label, *table.named(f"{label}.status")]
    if label not in questions or not holds_lists(table, label):
        return table
    return _accepted(exploded(table, lists), f"{label}.status").assuming(worker=f"{label}.users")


def _prolific_report(table: Table) -> Table:
    if "Question" in table.columns:
        several = pl.col("Question").n_unique().over("DataPoint_ID") > 1
        table.refuse(several, "an item has several questions. Keep the rows of one, such as {}.", "Question")
    table = stacked(table, numbered(table, r"(?P<before>Annotator)(?P<number>\d+)(?P<after>_.*)"))
    table = table.holding(table.frame.filter(cell("Annotator_ID") != ""))
    return table.assuming(task=table.find("task") or "DataPoint_ID", worker="Annotator_ID", label="Annotator_Response")


def _label_studio(table: Table) -> Table:
    table = table.without(cell("annotator") == "", "task", "that nobody annotated")
    if "was_cancelled" in table.columns:
        table = table.without(cell("was_cancelled").str.to_lowercase() == "true", "cancelled annotation", "(skips)")
    table = _answered_in(table.assuming(worker="annotator"), ANSWER)
    # A flat export does not mark its answers, but they alone can differ within a task.
    own = STUDIO_ID if STUDIO_ID in table.columns else "id"
    others = [name for name in table.columns if name not in {own, *_LABEL_STUDIO_OWN} and not name.startswith(ANSWER)]
    varying = _varying(table, own, others)
    table = table.assuming(task=_task(table, "", [name for name in others if name not in varying], own))
    return table.assuming(label=varying[0]) if len(varying) == 1 else table


def _task(table: Table, prefix: str, inputs: list[str], own: str | None) -> str | None:
    """The user's column of ids, or else the platform's own. One with fewer values than another input is no id."""
    items = max((distinct(table, name) for name in inputs if plain(name) != "id"), default=0)
    if len(inputs) < 2 and own:
        items = min(distinct(table, own), 2)
    ids = [name for name in inputs if distinct(table, name) >= 0.9 * items]
    task = _usual("task", prefix, ids) or own
    if not table.options.task_column and task and (guess := _usual("task", prefix, inputs)) not in (None, task):
        table.note(f"took the tasks' ids from {task!r}, because {guess!r} only groups them.")
    return task


def _most_varied(table: Table, columns: list[str]) -> str:
    return max(columns, key=lambda name: distinct(table, name))


def _varying(table: Table, task: str, columns: list[str]) -> list[str]:
    tasks = distinct(table, task)
    return [name for name in columns if distinct(table, task, name) > tasks]


def _accepted(table: Table, status: str) -> Table:
    for column in table.named(status):
        table = table.without(
            cell(column).str.to_lowercase().str.contains(_NOT_DONE), "row", "of rejected or cancelled work"
        )
    return table


def _untainted(table: Table) -> Table:
    for column in table.named("_tainted"):
        table = table.without(cell(column).str.to_lowercase().is_in(["true", "1"]), "tainted row", "of failed workers")
    return table


def _answered_in(table: Table, prefix: str, answers: list[str] | None = None) -> Table:
    """Take the label from `answers`, or from the columns with this prefix, which the user may leave off."""
    answers = answers or [name for name in table.columns if name.startswith(prefix)]
    if chosen := table.options.label_column:
        return table.choosing(label=prefix + chosen) if prefix + chosen in answers else table
    label = answers[0] if len(answers) == 1 else _usual("label", prefix, answers)
    if answers and not label:
        raise InputError(f"{table.name} answers several questions: {headers(answers)}. Pick one with --label-column.")
    return table.assuming(label=label)


def _usual(role: str, prefix: str, columns: list[str]) -> str | None:
    names = {plain(name.removeprefix(prefix)): name for name in columns if name.startswith(prefix)}
    return next((names[name] for name in " ".join(USUAL[role]).split() if name in names), None)
