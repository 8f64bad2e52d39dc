"""People by file: each person's open requests out, and their answers back in."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from labelsure import tables
from labelsure.codes import EXPERT, SKIPPED, Purpose
from labelsure.errors import InputError
from labelsure.live.book import Book
from labelsure.live.budget import over_budget
from labelsure.live.campaign import LiveCampaign
from labelsure.live.desk import take_answers
from labelsure.live.names import tidy_name

_PROBLEMS_SHOWN = 20


class Batch(NamedTuple):
    name: str
    path: Path
    requests: int
    written: bool  # False if the file was there already


def write_batches(campaign: LiveCampaign, folder: Path, suffix: str) -> list[Batch]:
    """Write a file for each person with open requests. One that exists is kept, since it may be half filled in."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    batches = []
    with campaign.reading() as book:
        terms = book.terms
        for name in [] if over_budget(book) else book.people(("person",)):
            if len(ids := book.share(name)):
                path = folder / f"{name}-{book.commitment[:4]}-round-{book.state.round}{suffix}"
                batches.append(Batch(name, path, len(ids), not path.exists()))
                if batches[-1].written:
                    tasks = book.state.requests.rows.task[ids].tolist()
                    shown = {"question": [terms.ask(task) for task in tasks]}
                    if terms.image:
                        shown["image"] = [terms.columns[terms.image][task] for task in tasks]
                    tables.write_batch(path, ids.tolist(), pl.DataFrame(shown), terms.classes, book.commitment)
    return batches


def ingest(campaign: LiveCampaign, path: Path, by: str | None = None) -> tuple[int, int]:
    """Record all of a file's answers or none. Return how many were new, and how many were known.

    The expert's answers are credited to the member of the team named `by`, or else to the one whose share they are.
    """
    with campaign.reading() as book:
        classes, commitment = book.terms.classes, book.commitment
    answers = tables.read_batch(path, classes, commitment)
    with campaign.writing() as change:
        book, team = change.book, change.book.expert.team
        if by is not None and (by := tidy_name(by)) not in team:
            raise InputError(f"{by!r} is not in the expert's team: {', '.join(team)}.")
        _check(book, path, answers)
        name_to_answers: dict[str, list[tables.BatchAnswer]] = {}
        for answer in answers:
            worker = int(book.state.requests.rows.worker[answer.request])
            name = (by or team[answer.request % len(team)]) if worker == EXPERT else book.workers[worker].name
            name_to_answers.setdefault(name, []).append(answer)
        new = 0
        for name, own in name_to_answers.items():
            _, ids, labels = np.array(own, np.int32).T
            new += take_answers(change, name, ids, labels)
    return new, len(answers) - new


def _check(book: Book, path: Path, answers: list[tables.BatchAnswer]) -> None:
    requests, rows = book.state.requests, book.state.requests.rows
    people = [code for name in book.people() for code in book.codes(name)]
    lines, ids, labels = np.array(answers, np.int64).reshape(-1, 3).T
    known = ids < len(requests)
    known[known] = np.isin(rows.worker[ids[known]], people) & (rows.purpose[ids[known]] != Purpose.HELD)
    problems = dict.fromkeys(lines[~known].tolist(), "no person has this request. Restore it from the batch file.")
    lines, ids, labels = lines[known], ids[known], labels[known]
    told = rows.label[requests.find(rows.task[ids], rows.worker[ids])]
    changed = (told >= SKIPPED) & (told != labels)
    for line, label in zip(lines[changed].tolist(), told[changed].tolist(), strict=True):
        first = tables.SKIP if label == SKIPPED else book.terms.labels[label]
        problems[line] = f"this was already answered {first!r}, and the first answer is final. Put that back."
    if problems:
        listing = "".join(f"\n  line {line}: {problems[line]}" for line in sorted(problems)[:_PROBLEMS_SHOWN])
        raise InputError(f"{path} has bad rows ({len(problems):,}), so none of it was used:{listing}")
