"""People by file: each person's open requests out, and their answers back in."""

from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from labelsure import tables
from labelsure.arrays import Ints
from labelsure.codes import EXPERT, SKIPPED
from labelsure.errors import InputError
from labelsure.job.names import tidy_name
from labelsure.live.campaign import LiveCampaign
from labelsure.live.config.folder import make_folder
from labelsure.live.control.answers import take_answers
from labelsure.live.people.batch_keys import BatchKeys
from labelsure.live.state.budget import over_budget
from labelsure.live.state.state import CampaignState
from labelsure.live.storage.base import Transaction

_PROBLEMS_SHOWN = 20


class BatchFile(NamedTuple):
    name: str
    path: Path
    requests: int
    written: bool  # False if the file was there already


class Ingested(NamedTuple):
    new: int
    corrected: int
    known: int
    unasked: int  # rows of this campaign for which the ledger has no request, as after a restored backup


def write_batches(campaign: LiveCampaign, folder: Path, suffix: str) -> list[BatchFile]:
    """Write a file for each person with open requests. One that exists is kept, since it may be half filled in."""
    make_folder(folder)
    batches = []
    with campaign.reading() as state:
        for name in [] if over_budget(state) else state.people(("person",)):
            if len(ids := state.share(name)):
                stem = f"{name}-{state.commitment[:4]}-round-{state.round}"
                paths = (folder / f"{stem}{f'-{copy}' * (copy > 1)}{suffix}" for copy in count(1))
                path = next(path for path in paths if not path.exists() or _covers(state, path, ids))
                batches.append(BatchFile(name, path, len(ids), not path.exists()))
                if batches[-1].written:
                    _write(state, path, ids)
    return batches


def ingest(campaign: LiveCampaign, path: Path, by: str | None = None) -> Ingested:
    """Record a file's answers and corrections, or none if any row is bad.

    The expert's answers are credited to the member of the team named `by`, or else to the one whose share they are.
    """
    with campaign.reading() as state:
        classes, keys = state.job_spec.classes, BatchKeys(state)
    rows = [row for row in tables.read_batch(path, classes, keys.is_ours) if row.label is not None]
    with campaign.writing() as change:
        state, team = change.state, change.state.expert.team
        if by is not None and (by := tidy_name(by)) not in team:
            raise InputError(f"{by!r} is not in the expert's team: {', '.join(team)}.")
        ids, labels = _requests(state, rows), np.array([row.label for row in rows], np.int32)
        asked = ids >= 0
        ids, labels, lines = ids[asked], labels[asked], np.array([row.line for row in rows], int)[asked]
        corrected = _correct(change, path, lines, ids, labels)
        names = np.array(
            [
                (by or team[request % len(team)]) if worker == EXPERT else state.workers[worker].name
                for request, worker in zip(ids.tolist(), state.requests.worker(ids).tolist(), strict=True)
            ]
        )
        new = sum(take_answers(change, name, ids[names == name], labels[names == name]) for name in set(names.tolist()))
    return Ingested(new, corrected, len(ids) - new - corrected, len(rows) - len(ids))


def _write(state: CampaignState, path: Path, ids: Ints) -> None:
    job_spec, requests = state.job_spec, state.requests
    tasks = requests.task(ids).tolist()
    shown = {"question": [job_spec.ask(task) for task in tasks]}
    if job_spec.image:
        shown["image"] = [job_spec.columns[job_spec.image][task] for task in tasks]
    keys = list(map(BatchKeys(state).of, tasks, requests.worker(ids).tolist()))
    tables.write_batch(path, keys, pl.DataFrame(shown), job_spec.classes)


def _covers(state: CampaignState, path: Path, ids: Ints) -> bool:
    """A file may lack some of its round's requests, as when it was written before the ledger was restored."""
    try:
        rows = tables.read_batch(path, state.job_spec.classes, BatchKeys(state).is_ours)
    except InputError:  # `ingest` will say what is wrong with it
        return True
    return bool(np.isin(ids, _requests(state, rows)).all())


def _requests(state: CampaignState, rows: list[tables.BatchRow]) -> Ints:
    """The request that each row answers, or -1 if no person was asked it."""
    keys, requests = BatchKeys(state), state.requests
    pairs = [keys.pair(row.key, row.question) or (-1, EXPERT) for row in rows]
    tasks, workers = np.array(pairs, np.int32).reshape(-1, 2).T
    ids = requests.find(tasks, workers)
    asked = (ids >= 0) & np.isin(workers, [code for name in state.people() for code in state.codes(name)])
    asked[asked] = ~requests.held(ids[asked])
    return np.where(asked, ids, -1)


def _correct(change: Transaction, path: Path, lines: Ints, ids: Ints, labels: Ints) -> int:
    told = change.state.requests.label(ids)
    changed = (told >= SKIPPED) & (told != labels)
    if len(late := np.flatnonzero(changed & ~change.engine.correctable(ids))):
        names = [*change.state.job_spec.labels, tables.SKIP]
        listing = "".join(
            f"\n  line {lines[row]}: this was answered {names[told[row]]!r}, and that has been acted on. Put it back."
            for row in late[:_PROBLEMS_SHOWN]
        )
        raise InputError(f"{path} has bad rows ({len(late):,}), so none of it was used:{listing}")
    return change.engine.correct(ids[changed], labels[changed])
