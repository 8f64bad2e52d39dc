"""Whom to pass open requests to, so that one person's long queue does not hold up a round. It reads no bid."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import EXPERT, SKIPPED, WITHDRAWN, Purpose
from labelsure.policies.view import AnswerLog

ON_SCREEN = 2  # the first requests of a queue, which its worker may be looking at
MOST_AT_ONCE = 20
MOST_SHARES = 1.5  # times an even share of a round, so that a quick guesser cannot take it all


class OpenRound(NamedTuple):
    """A round that is still being answered."""

    number: int
    requests: AnswerLog  # of all rounds; a request's id is its row
    prices: Ints  # per worker, in money units
    can_take: Callable[[Ints, Ints], Flags]  # per pair of task and worker: whether it is allowed, and not asked yet


class Skill(NamedTuple):
    """Per worker: their share of right answers, where a skip is wrong. Those who joined later have no entry."""

    likely: Floats
    at_best: Floats

    @classmethod
    def of(cls, accuracies: Floats, answers: AnswerLog) -> "Skill":
        """An accuracy of NaN is unknown, and is taken to be the mean of the others."""
        own = answers.worker != EXPERT
        given = np.bincount(answers.worker[own], minlength=len(accuracies))
        skips = np.bincount(answers.worker[own & (answers.label == SKIPPED)], minlength=len(accuracies))
        usual = float(np.nanmean(accuracies)) if np.isfinite(accuracies).any() else 1
        likely = np.nan_to_num(accuracies, nan=usual) * (1 - skips / given.clip(1))
        return cls(likely, likely + 1 / np.sqrt(given + 1))

    def is_worse(self, worker: int, other: int) -> bool:
        """Whether the answers so far show it."""
        return max(worker, other) < len(self.likely) and bool(self.at_best[worker] < self.likely[other])


def backlogs(now: OpenRound, queues: Mapping[int, Ints]) -> dict[int, Ints]:
    """Each worker's requests that another could take. One that was made to learn about its worker has to stay."""
    unseen = {worker: ids[ON_SCREEN:] for worker, ids in queues.items() if len(ids) > ON_SCREEN + 1}
    spare = {worker: ids[now.requests.purpose[ids] == Purpose.ROUTING] for worker, ids in unseen.items()}
    return {worker: ids for worker, ids in spare.items() if len(ids) > 1}


def pass_on(now: OpenRound, queues: Mapping[int, Ints], takers: Sequence[int], skill: Skill) -> tuple[Ints, Ints]:
    """The requests to move, and the new worker for each. `queues` holds the open requests of all who share work.

    Each taker gets the end of the longest backlog whose worker costs no less, and is not known to answer better.
    """
    spare, room, requests = backlogs(now, queues), _room(now, list(queues), takers), now.requests
    moves: dict[int, int] = {}
    for taker in takers:
        price = now.prices[taker]
        givers = [worker for worker in spare if now.prices[worker] >= price and not skill.is_worse(taker, worker)]
        if givers and room[taker] > 0:
            giver = max(givers, key=lambda worker: len(spare[worker]))
            ids = spare[giver][len(spare[giver]) // 2 :]
            ids = ids[now.can_take(requests.task[ids], np.full(len(ids), taker)) & (requests.price[ids] >= price)]
            ids = ids[-min(MOST_AT_ONCE, room[taker]) :]
            spare[giver] = spare[giver][~np.isin(spare[giver], ids)]
            moves |= dict.fromkeys(ids.tolist(), taker)
    return np.array(list(moves), np.int64), np.array(list(moves.values()), np.int32)


def _room(now: OpenRound, workers: Sequence[int], takers: Sequence[int]) -> Ints:
    """How many more requests of this round each worker may get."""
    rows = now.requests
    current = (rows.round == now.number) & (rows.label != WITHDRAWN) & (rows.worker != EXPERT)
    counts = np.bincount(rows.worker[current], minlength=len(now.prices))
    sharers = list({*takers, *(worker for worker in workers if counts[worker])})
    return int(MOST_SHARES * counts[sharers].sum() / max(1, len(sharers))) + 1 - counts
