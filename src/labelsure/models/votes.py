"""Answers grouped by task, which every model starts from, and the plain vote on them."""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import EXPERT
from labelsure.compiled import compiled
from labelsure.models.grouping import group


class Votes(NamedTuple):
    """Task t's votes are `starts[t]:starts[t + 1]`. Skips and the expert's answers are not votes."""

    starts: Ints
    worker: Ints
    label: Ints
    row: Ints  # where each vote stood in the input
    workers: int
    labels: int

    @classmethod
    def of(cls, task: Ints, worker: Ints, label: Ints, shape: tuple[int, int, int]) -> "Votes":
        """`shape` is the number of tasks, workers and labels."""
        starts, row = group(np.where((label >= 0) & (worker != EXPERT), task, -1).astype(np.int32), shape[0])
        return cls(starts, worker[row].astype(np.int32), label[row].astype(np.int32), row, *shape[1:])

    @property
    def task(self) -> Ints:
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))


class CandidateLabels(NamedTuple):
    """The classes that each task may have, most voted first, as `starts[t]:starts[t + 1]`, and their vote shares."""

    starts: Ints
    label: Ints
    share: Floats

    @classmethod
    def of(cls, votes: Votes, most: int) -> "CandidateLabels":
        """All classes, if there are at most `most`; else that many of those with votes. None without any vote."""
        return cls(*_candidates(votes.starts, votes.label, votes.labels, most))


class Consensus(NamedTuple):
    labels: Ints  # per task; -1 without votes, and the lowest code in a tie
    confidences: Floats  # per task
    tied: Flags
    accuracies: Floats  # per worker, over the answers that `compared` counts; NaN without any
    compared: Ints  # per worker: answers to tasks that someone else answered too. No other says how good they are

    @classmethod
    def of(cls, votes: Votes, candidates: CandidateLabels, chances: Floats, prior: Floats | None = None) -> "Consensus":
        """`prior` holds the weights of the classes that went into `chances`, if any did."""
        labels, confidences, tied, right, compared = _best(
            votes, candidates, chances, np.ones(votes.labels) if prior is None else prior
        )
        return cls(labels, confidences, tied, right / np.where(compared > 0, compared, np.nan), compared)


def majority_vote(votes: Votes) -> Consensus:
    """The most voted label. A worker's accuracy is their share of answers that agree with it, a tie counting half."""
    candidates = CandidateLabels.of(votes, 2)
    consensus, task = Consensus.of(votes, candidates, candidates.share), votes.task
    credit = np.where(consensus.tied[task], 0.5, votes.label == consensus.labels[task])
    right = np.bincount(votes.worker, credit * (np.diff(votes.starts) > 1)[task], votes.workers)
    return consensus._replace(accuracies=right / np.where(consensus.compared > 0, consensus.compared, np.nan))


@compiled
def _candidates(starts: Ints, label: Ints, labels: int, most: int) -> tuple[Ints, Ints, Floats]:
    tasks, every = len(starts) - 1, labels <= most
    size = tasks * labels if every else min(len(label), tasks * most)
    first, chosen, share = np.zeros(tasks + 1, np.int64), np.empty(size, np.int32), np.empty(size)
    counts, seen, ranks = np.zeros(labels, np.int64), np.empty(labels, np.int32), np.empty(labels, np.int64)
    for task in range(tasks):
        found, cast = 0, starts[task + 1] - starts[task]
        for i in range(starts[task], starts[task + 1]):
            if not every and counts[label[i]] == 0:
                seen[found] = label[i]
                found += 1
            counts[label[i]] += 1
        if every and cast:
            for found in range(1, labels + 1):
                seen[found - 1] = found - 1
        for i in range(found):  # one number to rank by, so that the sort below needs no branch
            ranks[i], counts[seen[i]] = (counts[seen[i]] << 32) - seen[i], 0
        kept = min(found, most)
        for i in range(kept):
            top = ranks[i]
            for j in range(i + 1, found):
                top, ranks[j] = max(top, ranks[j]), min(top, ranks[j])
            chosen[first[task] + i], share[first[task] + i] = -top & 0xFFFFFFFF, -(-top >> 32) / cast
        first[task + 1] = first[task] + kept
    return first, chosen[: first[-1]], share[: first[-1]]


@compiled
def _best(
    votes: Votes, candidates: CandidateLabels, chances: Floats, prior: Floats
) -> tuple[Ints, Floats, Flags, Floats, Ints]:
    """The likeliest class that a task's answers allow.

    Those are the most voted, and any other with a vote that the answers favour over them before the prior counts.
    The prior alone would turn every doubtful task of a rare class into the common one.
    """
    tasks, share = len(votes.starts) - 1, candidates.share
    labels, confidences, tied = np.full(tasks, -1, np.int32), np.zeros(tasks), np.zeros(tasks, np.bool_)
    right, compared, by_class = np.zeros(votes.workers), np.zeros(votes.workers, np.int64), np.zeros(votes.labels)
    for task in range(tasks):
        own, evidence, top = range(candidates.starts[task], candidates.starts[task + 1]), 0.0, -1.0
        for c in own:
            by_class[candidates.label[c]] = chances[c]
            if share[c] == share[own.start]:
                evidence = max(evidence, chances[c] / prior[candidates.label[c]])
        if votes.starts[task + 1] - votes.starts[task] > 1:
            for i in range(votes.starts[task], votes.starts[task + 1]):
                right[votes.worker[i]] += by_class[votes.label[i]]
                compared[votes.worker[i]] += 1
        for c in own:
            label = candidates.label[c]
            by_class[label] = 0
            if share[c] == share[own.start] or (share[c] > 0 and chances[c] / prior[label] > evidence):
                if chances[c] > top + 1e-9:  # less is rounding, which must not decide
                    labels[task], confidences[task], tied[task], top = label, chances[c], False, chances[c]
                elif chances[c] > top - 1e-9:
                    labels[task], tied[task] = min(labels[task], label), True
    return labels, confidences, tied, right, compared
