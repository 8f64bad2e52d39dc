"""Giving tasks to a team of workers, and counting the team's vote."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from labelsure.arrays import Flags, Floats, Ints
from labelsure.policies.base import Release
from labelsure.policies.view import View

# From those who can give an answer to a task, and those among them who already have, to its team.
Choose: TypeAlias = Callable[[Flags, Flags], Flags | None]


class TeamRequests(NamedTuple):
    tasks: Ints  # with `workers`, the answers still to buy, task by task so that a budget cuts off whole tasks
    workers: Ints
    complete: Ints  # the tasks whose team has answered
    teamless: Ints


def staff(view: View, tasks: Ints, rows: Ints, choose: Choose) -> TeamRequests:
    """Choose a team for each task. `rows` must include every answer that workers have given to these tasks."""
    none = np.empty(0, np.int32)
    asked, workers, complete, teamless = [none], [none], [none], [none]
    for alike, within_limit, answered in _groups(view, tasks, rows):
        team = choose(view.available & (view.reach.unlimited | within_limit) | answered, answered)
        if team is None:
            teamless.append(alike)
        elif len(wanted := np.flatnonzero(team & ~answered).astype(np.int32)):
            asked.append(alike.repeat(len(wanted)))
            workers.append(np.tile(wanted, len(alike)))
        else:
            complete.append(alike)
    return TeamRequests(*(np.concatenate(parts, dtype=np.int32) for parts in (asked, workers, complete, teamless)))


def vote(view: View, tasks: Ints, rows: Ints, votes: Floats) -> tuple[Release, Ints]:
    """Release the tasks by the weighted vote of the answers in `rows`, clearest first. Also return the tied ones."""
    answers = view.answers
    sides = np.array([-1.0, 1.0, 0.0])[answers.label[rows]]  # SKIPPED is -1: the last
    leads = np.bincount(answers.task[rows], sides * votes[answers.worker[rows]], view.tasks)
    tied = np.abs(leads[tasks]) < 1e-9
    clear = tasks[~tied][np.argsort(-np.abs(leads[tasks[~tied]]), kind="stable")]
    return Release(clear, (leads[clear] > 0).astype(np.int32)), tasks[tied]


def _groups(view: View, tasks: Ints, rows: Ints) -> Iterator[tuple[Ints, Flags, Flags]]:
    """Group the tasks that the same limited workers can take, and that the same workers have answered."""
    count = view.workers
    starts, limited = view.reach.by_task
    rows = rows[np.isin(view.answers.task[rows], tasks, kind="table")]
    if not len(rows) and not len(limited):
        yield tasks, np.zeros(count, bool), np.zeros(count, bool)
        return
    task = np.concatenate([np.arange(view.tasks).repeat(np.diff(starts)), view.answers.task[rows]])
    mark = np.concatenate([limited, count + view.answers.worker[rows]])
    marks = csr_array((np.ones(len(task), np.int8), (task, mark)), (view.tasks, 2 * count))
    fingerprints = np.asarray(marks @ np.random.default_rng(0).integers(2**63, size=2 * count))[tasks]
    order = np.argsort(fingerprints, kind="stable")
    for alike in filter(len, np.split(tasks[order], np.flatnonzero(np.diff(fingerprints[order])) + 1)):
        flags = np.zeros(2 * count, bool)
        flags[marks.indices[marks.indptr[alike[0]] : marks.indptr[alike[0] + 1]]] = True
        yield alike, flags[:count], flags[count:]
