"""The compiled parts of the router against plain NumPy, written from the definitions."""

from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy.special import expit, logit

from labelsure.codes import EXPERT, SKIPPED
from labelsure.models.answer_index import AGREED, ALONE, DISPUTED, TaskAnswers
from labelsure.models.grouping import distinct
from labelsure.models.likelihood import ModelParameters, gradients, posterior
from labelsure.policies.adaptive.lookahead import COST, LEAVE, NO_TEXT, RELEASE, SearchInputs, TextEvidence, look_ahead

WORKERS, DIFFICULTIES, LEVELS = 3, 3, 5


def random_parameters(rng, classes):
    """Workers are best on easy tasks, and the expert, who is last, is better than any."""
    accuracy = expit(rng.normal([[2.2], [1], [0]], 0.4, (WORKERS + 1, DIFFICULTIES, classes)))
    accuracy[-1] = [[0.995], [0.95], [0.7]]
    confusion = rng.uniform(0.5, 1.5, (WORKERS + 1, classes, classes)) * (1 - np.eye(classes))
    prior = np.outer([0.7, 0.2, 0.1], rng.dirichlet(np.full(classes, 5)))
    odds = np.exp(rng.normal(0, 0.5, (WORKERS + 1, LEVELS)) * (np.arange(LEVELS) > 0))
    return ModelParameters(prior, accuracy, confusion / confusion.sum(1, keepdims=True), odds)


def random_answers(rng, classes, tasks=40):
    starts = np.append(0, rng.integers(6, size=tasks).cumsum())
    workers = rng.choice([EXPERT, *range(WORKERS)], starts[-1]).astype(np.int32)
    slots = rng.choice([SKIPPED, *range(classes)], starts[-1]).astype(np.int8)
    return TaskAnswers(starts, workers, slots, rng.integers(LEVELS, size=starts[-1], dtype=np.int8))


def likelihood(parameters, worker, odds=1):
    """The chance of each answer, as [answer, difficulty, class]."""
    right, confusion = expit(logit(parameters.accuracy[worker]) + np.log(odds)), parameters.confusion[worker]
    return right * np.eye(len(confusion))[:, None] + (1 - right) * confusion[:, None]


def joint(parameters, answers):
    """The chance of each task's answers together with each state, up to a factor that no accuracy changes."""
    chances = np.tile(parameters.prior, (len(answers.starts) - 1, 1, 1))
    for task, worker, slot, level in zip(answers.owners, *answers[1:], strict=True):
        if slot != SKIPPED:
            odds = parameters.confidence_odds[worker, level]
            chances[task] *= likelihood(parameters, worker, odds)[slot] / odds ** np.arange(DIFFICULTIES)[:, None]
    return chances


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_the_posterior_is_bayes_rule(classes):
    rng = np.random.default_rng(classes)
    parameters, answers = random_parameters(rng, classes), random_answers(rng, classes)
    expected = joint(parameters, answers)
    np.testing.assert_allclose(posterior(parameters, answers), expected / expected.sum((1, 2), keepdims=True))


def test_the_posterior_of_thousands_of_answers_does_not_underflow():
    zeros = np.zeros(5000, np.int8)
    answers = TaskAnswers(np.array([0, 5000]), zeros.astype(np.int32), np.arange(5000, dtype=np.int8) % 2, zeros)
    assert posterior(random_parameters(np.random.default_rng(0), 2), answers).sum() == pytest.approx(1)


def test_the_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    parameters, answers, weights = random_parameters(rng, 3), random_answers(rng, 3), rng.normal(size=(40, 3))

    def log_likelihood(shift):
        shifted = parameters._replace(accuracy=expit(logit(parameters.accuracy) + shift))
        return weights[:, 0] @ np.log(joint(shifted, answers).sum((1, 2)))

    steps = 1e-5 * np.eye(parameters.accuracy.size).reshape(-1, *parameters.accuracy.shape)
    expected = [(log_likelihood(step) - log_likelihood(-step)) / 2e-5 for step in steps]
    scores = np.zeros_like(parameters.confidence_odds)
    found = gradients(parameters, answers, posterior(parameters, answers), weights, scores, np.ones(DIFFICULTIES))
    np.testing.assert_allclose(found.accuracy.ravel(), expected, atol=1e-3)


def test_agreement_counts_different_labels_and_no_skips():
    answers = random_answers(np.random.default_rng(0), 2, tasks=200)
    labels = [[slot for slot in answers.slot[start:end] if slot != SKIPPED] for start, end in pairwise(answers.starts)]
    expected = [ALONE if len(own) < 2 else AGREED if len(set(own)) == 1 else DISPUTED for own in labels]
    assert answers.agreement.tolist() == expected


@pytest.mark.parametrize("size", [0, 1, 5000])
def test_hashes_are_grouped_as_by_unique(size):
    rng = np.random.default_rng(size)
    hashes = rng.choice(rng.integers(2**64, size=300, dtype=np.uint64), size)
    expected = np.unique(hashes, return_index=True, return_inverse=True, return_counts=True)[1:]
    np.testing.assert_equal(distinct(hashes), expected)


class Task:
    """A random task with one answer so far, and the best routes for it by full search."""

    def __init__(self, seed, classes, text=False):
        rng = np.random.default_rng(seed)
        self.parameters = parameters = random_parameters(rng, classes)
        state = parameters.prior * likelihood(parameters, 0)[rng.integers(classes)]
        self.state, self.exposure = state / state.sum(), rng.choice([0.5, 1, 2])
        self.inputs = SearchInputs(
            accuracy=parameters.accuracy,
            confusion=parameters.confusion,
            balancing_weights=parameters.prior.sum(1, keepdims=True) / parameters.prior,
            surcharges=rng.choice([0.0, 2.0], (3, classes)),
            prices=rng.uniform(0.01, 0.2, WORKERS),
            expert_price=1.0,
            audit_rate=0.1,
            expert_answer_rate=0.99,
            error_prices=np.array([0.5, 3, 12]),
            usual_error_price=3.0,
            depth=WORKERS,
            nodes=400,
            min_branch_risk=0.0,
            unsupported_risk=0.1,
            third_class_odds=3.0,
            price_offset=0.02,
        )
        self.expert, self.text, self.by_text = likelihood(parameters, EXPERT), NO_TEXT, -1
        if text:
            factors = rng.lognormal(size=classes)
            joint = self.expert * self.state * factors[:, None, None]
            self.state, self.expert, self.by_text = joint.sum(0) / joint.sum(), joint / joint.sum(0), factors.argmax()
            states = np.tensordot(factors, likelihood(parameters, EXPERT), 1)
            self.text = TextEvidence(factors[None], states[None], np.array([self.by_text]))

    def look_ahead(self, workers):
        """For each error price, what is expected and the first action."""
        starts, workers = np.array([0, len(workers)]), np.array(workers, np.int32)
        task = self.state[None], np.array([ALONE]), np.array([self.exposure])
        expected, actions = look_ahead(*task, starts, workers, self.inputs, self.text)
        return zip(self.inputs.error_prices, expected[0].T, actions[0], strict=True)

    def best(self, order, error_price, state=None, agreement=ALONE):
        """What is expected of the best route that asks in this order, and its first action."""
        inputs, state = self.inputs, self.state if state is None else state
        chances = (self.expert * state).sum((1, 2))
        label, support = chances.argmax(), (state * inputs.balancing_weights).sum(0)
        routes = [(np.array([inputs.expert_price, 0, 1, 0]), LEAVE)]
        if support[label] > support.mean() or label == self.by_text:
            errors = self.exposure * (1 - chances[label] * inputs.expert_answer_rate)
            surcharge = errors * inputs.surcharges[agreement, label]
            cost = self.exposure * inputs.audit_rate * inputs.expert_price + error_price * errors + surcharge
            routes.append((np.array([cost, errors, 0, surcharge]), RELEASE))
        if order:
            expected = np.array([inputs.prices[order[0]], 0, 0, 0])
            for said, after in enumerate(likelihood(self.parameters, order[0]) * state):
                agreed = max(agreement, AGREED if said == label else DISPUTED)
                expected += after.sum() * self.best(order[1:], error_price, after / after.sum(), agreed)[0]
            routes.append((expected, order[0]))
        return min(routes, key=lambda route: route[0][COST])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("count", range(WORKERS + 1))
@pytest.mark.parametrize("text", [False, True])
def test_with_few_classes_the_look_ahead_is_a_full_search_in_some_order_of_the_workers(classes, count, text):
    actions, excesses = set(), []
    for seed in range(20):
        task = Task(seed, classes, text)
        for error_price, expected, action in task.look_ahead(range(count)):
            routes = [task.best(order, error_price) for order in permutations(range(count))]
            assert any(np.allclose(expected, own) and action == first for own, first in routes)
            excesses.append(expected[COST] / min(own[COST] for own, _ in routes))
            actions.add(action)
    assert actions == {RELEASE, LEAVE, *range(count)}
    assert np.mean(excesses) < 1.01


@pytest.mark.parametrize("classes", [4, 8])
def test_with_many_classes_the_look_ahead_is_near_a_full_search(classes):
    ratios = []
    for seed in range(10):
        task = Task(seed, classes)
        for error_price, expected, _ in task.look_ahead([1, 2]):
            ratios.append(
                expected[COST] / min(task.best(order, error_price)[0][COST] for order in permutations([1, 2]))
            )
    assert np.abs(np.log(ratios)).mean() < 0.02
