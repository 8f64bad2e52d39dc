"""Buying answers only to learn who is good, for as long as knowing would save more than they cost."""

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import Purpose
from labelsure.compiled import compiled
from labelsure.models.difficulty import LOADS
from labelsure.policies.adaptive.planner import Planner
from labelsure.policies.base import Ask

_PAYOFF = 0.3  # the share of the value of perfect knowledge that learning is expected to win
_UNLABELLED = 0.06  # the worth of a lesson on a task that the expert has not labelled
_TASKS = 600  # the most telling, on which lessons are given
_FOR_PEOPLE = 40  # lessons a round for one person, since everyone else waits for them


def spreads(planner: Planner) -> Floats:
    """The doubt about each worker's accuracy, as a standard deviation of its log-odds."""
    prior, hit, _, _ = planner.model.tables
    effect = prior * np.c_[list(LOADS)] * (hit[-1] - (1 - hit[-1]) / (prior.shape[1] - 1))
    slope = np.einsum("da,wda->w", effect, hit[:-1] * (1 - hit[:-1]))
    return np.asarray(slope / (planner.accuracies * (1 - planner.accuracies) * np.sqrt(planner.model.precision)))


def lessons(planner: Planner, seen: Ints, unseen: Ints, weight: float, growth: float, rng: np.random.Generator) -> Ask:
    """Test workers on the most telling of the `seen` tasks, for the sake of the `unseen`.

    `weight` is what a unit of error rate costs a task. `growth` caps how far one round may
    multiply what is known of a worker.
    """
    view, model = planner.view, planner.model
    regrets = _PAYOFF * len(unseen) * _regrets(planner, unseen, weight, rng)
    checked = view.expert_labels[seen] >= 0
    tasks = np.append(seen[checked][:2000], seen[~checked & (model.index.votes[seen] > 0)][-1500:])
    information = _information(planner, tasks, regrets) * np.where(view.expert_labels[tasks] >= 0, 1, _UNLABELLED)
    best = np.argsort(-information)[:_TASKS]
    candidates = planner.candidates(tasks[best], planner.unlimited[regrets[planner.unlimited] > 0])
    owners = best[candidates.owners]
    prices = planner.prices + 1e-4 * view.expert_price
    most = np.where(view.slow, _FOR_PEOPLE, _TASKS)
    worth = _worthwhile(candidates.workers, information[owners], regrets / prices, model.precision, growth, most)
    return Ask(tasks[owners[worth]], candidates.workers[worth], Purpose.LEARNING)


def _regrets(planner: Planner, tasks: Ints, weight: float, rng: np.random.Generator) -> Floats:
    """What doubt about each worker costs per task: draw everyone's accuracy, and see who should have been chosen."""
    per_task = len(planner.unlimited) + len(planner.view.reach.by_task[1]) / planner.view.tasks
    draws = int(np.clip(40_000 / (per_task + 1), 100, 3000))
    candidates = planner.candidates(rng.choice(tasks, draws), planner.unlimited)
    workers, owners, spread = candidates.workers, candidates.owners, spreads(planner)
    odds = planner.accuracies / (1 - planner.accuracies)
    believed = (planner.prices + weight / (1 + odds))[workers]
    luck = np.exp(spread[workers] * rng.standard_normal(len(workers)))
    drawn = planner.prices[workers] + weight / (1 + odds[workers] * luck)

    def cheapest(costs: Floats) -> Ints:
        least, where = np.full(draws, np.inf), np.full(draws, -1)
        np.minimum.at(least, owners, costs)
        places = np.flatnonzero(costs == least[owners])
        where[owners[places]] = places
        return where[where >= 0]

    pair = np.array([cheapest(believed), cheapest(drawn)])
    blame = spread[workers[pair]] ** 2 + 1e-12
    loss = (drawn[pair[0]] - drawn[pair[1]]) * blame / blame.sum(0)
    return np.bincount(workers[pair].ravel(), loss.ravel(), len(spread)) / draws


def _information(planner: Planner, tasks: Ints, regrets: Floats) -> Floats:
    """What one more answer to each task says about skill: most where the task is hard and yet its class is known."""
    states, slots = planner.model.states(tasks), planner.model.index.slots
    hit = np.average(planner.model.tables.hit[:-1], 0, regrets + 1e-300)
    sure = (states.sum(1).max(1) - 1 / slots) / (1 - 1 / slots)
    rare = 1 - planner.accuracies.max()  # a good worker's error must stand out from doubt about the class
    clarity = sure**2 * rare / (rare + (1 - sure) / 2)
    return np.asarray(np.tensordot(states, hit * (1 - hit) * np.c_[list(LOADS)] ** 2, 2) * clarity)


@compiled
def _worthwhile(
    workers: Ints, information: Floats, worth: Floats, precision: Floats, growth: float, most: Ints
) -> Flags:
    """Regret falls as one over precision. Take each answer in turn if it removes more regret than its price."""
    keep, gained = np.zeros(len(workers), np.bool_), np.zeros(len(precision))
    for i in range(len(workers)):
        worker = workers[i]
        now = precision[worker] + gained[worker]
        saving = worth[worker] * precision[worker] * (1 / now - 1 / (now + information[i]))
        if saving > 1 and now < growth * precision[worker] and most[worker]:
            most[worker] -= 1
            keep[i] = True
            gained[worker] += information[i]
    return keep
