"""Deciding whether a failed call is the fault of its task or of the endpoint, and what becomes of the task.

An error alone cannot say, since an endpoint with a wrong key or model rejects every task. So the task is kept back
until the endpoint has answered a later call. If there is no other work to show that, or if too much has failed, the
endpoint is probed with another task, whose answer is not used.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from labelsure.codes import OPEN, SKIPPED
from labelsure.errors import RunError
from labelsure.live.state import prices
from labelsure.live.state.state import CampaignState
from labelsure.workers.base import Failure, Problem, Reply, UnreachableError
from labelsure.workers.llm.prompt import Prompt
from labelsure.workers.specs import Llm

_FAILURES_IN_A_ROW = 8  # besides one for each call at once
_UNREADABLE_IN_A_ROW = 25  # a model that gives so many is not set up right, and each is paid
_RANDOM_PROBES = 4
_TASKS_NAMED = 10


class _Case(NamedTuple):
    task: int
    problem: Problem
    since: float
    last_try: bool


class Triage:
    """For one LLM in one runner. A task that is refused gets a skip. After any other failure only a worker's does."""

    def __init__(self, spec: Llm, tasks: list[str], report: Callable[[str], None], *, expert: bool) -> None:
        self._spec, self._tasks, self._report, self._expert = spec, tasks, report, expert
        self.suspects: dict[int, _Case] = {}  # by request: these wait for the endpoint to answer another
        self.unsolved: dict[int, _Case] = {}  # by request: these stay open, and are not asked again
        self._tries: Counter[tuple[int, Failure]] = Counter()
        self._skips: list[int] = []
        self._probes: list[int] | None = None  # the tasks that are left to try
        self._latest: Problem | None = None
        self._failures = self._unreadable = self._named = 0
        self._patience = _FAILURES_IN_A_ROW + spec.concurrency

    @property
    def in_doubt(self) -> bool:
        """Whether so much has failed that only a probe should be sent."""
        return self._failures >= self._patience

    @property
    def complaint(self) -> RunError | None:
        """The reason to stop the run, if the model keeps giving replies that cannot be read."""
        if self._unreadable < _UNREADABLE_IN_A_ROW or not self._latest:
            return None
        return RunError(
            f"{self._spec.name!r} gave no label in {_UNREADABLE_IN_A_ROW} replies in a row: {self._latest.cause}. "
            f"{self._latest.remedy}, and run again."
        )

    def judge(self, request: int, task: int, reply: Reply, began: float) -> Reply:
        """Take in a reply, and return it as it should be recorded."""
        self._weigh(reply.problem, began)
        if (problem := reply.problem) is None:
            self._unreadable = 0
            return reply
        failure = problem.failure
        self._unreadable += failure == Failure.UNREADABLE
        self._tries[request, failure] += 1
        tries = self._tries[request, failure]
        case = _Case(task, problem, time.monotonic(), tries >= problem.tries)
        if failure == Failure.UNREADABLE and not self._expert:
            return reply._replace(label=SKIPPED)
        if failure in (Failure.REFUSED, Failure.UNANSWERED):
            unproven = tries == 1 or not case.last_try  # each later try comes after the endpoint has answered another
        else:
            unproven = case.last_try and not self._expert  # only a skip needs proof
        if unproven:
            self.suspects[request] = case
        elif case.last_try and self._settle(request, case):
            return reply._replace(label=SKIPPED)
        return reply

    def judge_probe(self, reply: Reply, began: float) -> Reply:
        self._weigh(reply.problem, began)
        if reply.problem and reply.problem.failure in (Failure.LOST, Failure.UNANSWERED):
            self._probes = []  # these are too slow to repeat
        elif self._probes:
            self._probes.pop(0)
        return reply._replace(label=OPEN)

    def take_skips(self) -> list[int]:
        """The requests that have become skips since their calls were recorded."""
        skips, self._skips = self._skips, []
        return skips

    def next_probe(self, state: CampaignState) -> int | None:
        """The task with which to probe the endpoint, or None if no probe is needed after all.

        Raises:
            RunError, UnreachableError: Every probe has failed, so the fault is the endpoint's.
        """
        if self._probes is None:
            self._probes = self._choose_probes(state)
        if self._probes:
            return self._probes[0]
        assert self._latest, "only a failure leads to a probe"
        failure, cause, remedy, _, names_task = self._latest
        if names_task and len(self._tasks) == 1:  # with no other task, the server's word must do
            self._skips += [request for request, case in self.suspects.items() if self._settle(request, case)]
            self._start_afresh()
            return None
        self._start_afresh()
        if failure == Failure.REFUSED:
            raise RunError(
                f"{self._spec.name!r} cannot work, as it refuses every task: {cause}. {remedy}, and run again."
            )
        raise UnreachableError(f"{cause}. {remedy}" if failure == Failure.LOST else cause)

    def explain(self, requests: Iterable[int]) -> str | None:
        """What to tell the user about those of these open requests that are unsolved."""
        remedy_to_cases: dict[str, list[_Case]] = {}
        for case in filter(None, map(self.unsolved.get, requests)):
            remedy_to_cases.setdefault(case.problem.remedy, []).append(case)
        lines = [
            f"{self._spec.name!r} has no answer yet to {self._list(cases)}: {cases[0].problem.cause}. {remedy}."
            for remedy, cases in remedy_to_cases.items()
        ]
        last = "Then run again. To deliver a task with no label instead, list it under skip_tasks in [expert]."
        return "\n".join([*lines, last]) if lines else None

    def _start_afresh(self) -> None:
        """Forget what was held against tasks while the endpoint was at fault."""
        self.suspects, self._tries, self._probes, self._failures = {}, Counter(), None, 0

    def _weigh(self, problem: Problem | None, began: float) -> None:
        """Learn from a call whether the endpoint works."""
        self._latest = problem or self._latest
        if problem and problem.failure != Failure.UNREADABLE:
            # A call that went unanswered stands for all of its retries.
            self._failures += self._patience if problem.failure == Failure.UNANSWERED and self._failures else 1
            return
        self._failures, self._probes = 0, None
        for request, case in list(self.suspects.items()):
            if case.since <= began:
                del self.suspects[request]
                if case.last_try and self._settle(request, case):
                    self._skips.append(request)

    def _settle(self, request: int, case: _Case) -> bool:
        """Put the failure down to the task, and say whether that makes it a skip."""
        (failure, cause, remedy, *_), name = case.problem, self._spec.name
        skip = failure == Failure.REFUSED or not self._expert
        if not skip:
            self.unsolved[request] = case
        self._named += 1
        if self._named <= _TASKS_NAMED:
            deed = "refuses" if failure == Failure.REFUSED else "skips" if skip else "has no answer yet to"
            advice = "" if skip else f" {remedy}. It is asked again once campaign.toml is saved, or on the next run."
            self._report(f"{name!r} {deed} {self._list([case])}: {cause}.{advice}")
        elif self._named == _TASKS_NAMED + 1:
            self._report(f"{name!r} gives no label to more tasks, which are not named here.")
        return skip

    def _choose_probes(self, state: CampaignState) -> list[int]:
        """The tasks most likely to be answered: one that has been, the shortest, and a few at random."""
        requests, sizes = state.requests, state.tokens.sizes(Prompt(self._spec, state.job_spec).template)
        ids = prices.bought(state, state.current(self._spec))
        answered = requests.task(ids[requests.label(ids) > SKIPPED])
        untried = np.ones(len(sizes), bool)
        untried[requests.task(ids)] = False
        untried[[case.task for case in (*self.suspects.values(), *self.unsolved.values())]] = False
        untried[[state.job_spec.ids.id_to_code[task] for task in self._spec.skip_tasks]] = False
        others = np.flatnonzero(untried)
        shortest = [int(tasks[sizes[tasks].argmin()]) for tasks in (answered, others) if len(tasks)]
        pool = others if len(others) else answered
        drawn = np.random.default_rng().choice(pool, min(len(pool), _RANDOM_PROBES), replace=False)
        return list(dict.fromkeys([*shortest, *drawn.tolist()]))

    def _list(self, cases: list[_Case]) -> str:
        names = ", ".join(repr(self._tasks[case.task]) for case in cases[:_TASKS_NAMED])
        more = ", ..." if len(cases) > _TASKS_NAMED else ""
        return f"the task {names}" if len(cases) == 1 else f"{len(cases):,} tasks ({names}{more})"
