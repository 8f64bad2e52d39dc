"""Exploration: buying answers only to learn who is good, for as long as that saves more than it costs."""

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import Purpose
from labelsure.compiled import compiled
from labelsure.policies.adaptive.planner import Planner
from labelsure.policies.base import Ask


def accuracy_deviations(planner: Planner) -> Floats:
    """The posterior standard deviation of the log-odds of each worker's accuracy."""
    model, accuracies = planner.model, planner.accuracies
    prior, accuracy, _, _ = model.parameters
    effect = prior * model.skill_loadings * (accuracy[-1] - (1 - accuracy[-1]) / (prior.shape[1] - 1))
    slope = np.einsum("da,wda->w", effect, accuracy[:-1] * (1 - accuracy[:-1]))
    return np.asarray(slope / (accuracies * (1 - accuracies) * np.sqrt(model.skill_precision)))


def explore(
    planner: Planner, opened: Ints, later: Ints, error_rate_cost: float, growth: float, rng: np.random.Generator
) -> Ask:
    """Test workers on the most informative `opened` tasks, in order to choose better for the `later` ones.

    `growth` limits by how much this round may multiply the precision of a worker's skill.
    """
    view, model, settings = planner.view, planner.model, planner.settings
    regrets = settings.exploration_payoff * len(later) * _regrets(planner, later, error_rate_cost, rng)
    checked = view.expert_labels[opened] >= 0
    unchecked = opened[~checked & (model.index.votes[opened] > 0)]
    tasks = np.append(opened[checked][: settings.exploration_checked], unchecked[-settings.exploration_unchecked :])
    information = _information(planner, tasks, regrets)
    information[view.expert_labels[tasks] < 0] *= settings.unlabelled_information
    best = np.argsort(-information)[: settings.exploration_tasks]
    eligible = planner.eligible(tasks[best], planner.unlimited[regrets[planner.unlimited] > 0])
    owners = best[eligible.owners]
    prices = planner.prices + settings.exploration_min_price * view.expert_price
    limits = np.where(view.slow, settings.exploration_per_person, settings.exploration_tasks)
    keep = _worthwhile(eligible.workers, information[owners], regrets / prices, model.skill_precision, growth, limits)
    return Ask(tasks[owners[keep]], eligible.workers[keep], Purpose.LEARNING)


def _regrets(planner: Planner, tasks: Ints, error_rate_cost: float, rng: np.random.Generator) -> Floats:
    """What the uncertainty about each worker costs per task.

    Draw all accuracies from the posterior, and compare the worker who would be chosen with the one who is then best.
    """
    settings = planner.settings
    per_task = len(planner.unlimited) + len(planner.view.reach.by_task[1]) / planner.view.tasks
    fewest, most = settings.regret_tasks
    draws = max(1, int(np.clip(settings.regret_draws / (per_task + 1), fewest, most)))
    eligible = planner.eligible(rng.choice(tasks, draws), planner.unlimited)
    workers, owners, deviations = eligible.workers, eligible.owners, accuracy_deviations(planner)
    odds = planner.accuracies / (1 - planner.accuracies)
    expected = (planner.prices + error_rate_cost / (1 + odds))[workers]
    noise = np.exp(deviations[workers] * rng.standard_normal(len(workers)))
    drawn = planner.prices[workers] + error_rate_cost / (1 + odds[workers] * noise)

    def cheapest(costs: Floats) -> Ints:
        least, where = np.full(draws, np.inf), np.full(draws, -1)
        np.minimum.at(least, owners, costs)
        places = np.flatnonzero(costs == least[owners])
        where[owners[places]] = places
        return where[where >= 0]

    pair = np.array([cheapest(expected), cheapest(drawn)])
    variances = deviations[workers[pair]] ** 2 + 1e-12  # the two workers share the regret in this proportion
    regret = (drawn[pair[0]] - drawn[pair[1]]) * variances / variances.sum(0)
    return np.bincount(workers[pair].ravel(), regret.ravel(), len(deviations)) / draws


def _information(planner: Planner, tasks: Ints, regrets: Floats) -> Floats:
    """What one more answer to each task says about skill: most where the task is hard and its class is known."""
    model, slots = planner.model, planner.model.index.slots
    posterior = model.posterior(model.index.answers(tasks))
    accuracy = np.average(model.parameters.accuracy[:-1], 0, regrets + 1e-300)
    certainty = (posterior.sum(1).max(1) - 1 / slots) / (1 - 1 / slots)
    # A good worker's errors are rare, so even a little uncertainty about the class hides them.
    error_rate = 1 - planner.accuracies.max()
    visibility = certainty**2 * error_rate / (error_rate + (1 - certainty) / 2)
    return np.asarray(np.tensordot(posterior, accuracy * (1 - accuracy) * model.skill_loadings**2, 2) * visibility)


@compiled
def _worthwhile(
    workers: Ints, information: Floats, regret_per_price: Floats, precision: Floats, growth: float, limits: Ints
) -> Flags:
    """Regret falls as one over precision. Take each answer in turn if it removes more regret than its price."""
    keep, gained = np.zeros(len(workers), np.bool_), np.zeros(len(precision))
    for i in range(len(workers)):
        worker = workers[i]
        now = precision[worker] + gained[worker]
        saving = regret_per_price[worker] * precision[worker] * (1 / now - 1 / (now + information[i]))
        if saving > 1 and now < growth * precision[worker] and limits[worker]:
            limits[worker] -= 1
            keep[i] = True
            gained[worker] += information[i]
    return keep
