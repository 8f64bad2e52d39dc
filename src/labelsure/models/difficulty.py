"""The router's model of workers: Dawid and Skene's, with shared mistakes and with hierarchical priors.

Each task has a hidden *apparent class* and a difficulty. Given those, answers are independent, and the expert's label
is one more answer. So workers can be wrong together: they may agree with each other and not with the expert.
The log-odds of naming the apparent class are a sum of effects. Each effect is shrunk toward zero, so a worker with few
answers is estimated to be like the rest.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import EXPERT, SKIPPED
from labelsure.models.answer_index import AnswerIndex, TaskAnswers
from labelsure.models.effects import Effect
from labelsure.models.grouping import distinct
from labelsure.models.likelihood import Gradients, ModelParameters, gradients, posterior, supported
from labelsure.models.optimism import Optimism
from labelsure.models.settings import ModelSettings
from labelsure.models.training_set import TrainingSet

# Each effect is named by what it varies with: worker, difficulty, class. A worker's own effect is their skill.
_WORKER_EFFECTS = "", "d", "w", "c", "wc", "wd", "wdc"
_EXPERT_EFFECTS = "", "d", "dc"
_SKILL = "w"

_LOGISTIC_DEVIATION = 1.8  # the standard deviation of the logit of a uniform rank
_CONFUSION_EVERY = 5  # iterations; the update is slow with many classes


class Predictions(NamedTuple):
    labels: Ints  # per task: the likeliest label among those that its answers support
    risks: Floats  # the chance that the expert would give another
    agreement: Ints


class DifficultyModel:
    def __init__(self, tasks: int, workers: int, labels: int, settings: ModelSettings | None = None) -> None:
        self._settings = settings = settings or ModelSettings()
        self.index = AnswerIndex(tasks, workers, labels)
        self.skill_loadings: Floats = np.array(settings.skill_loadings, float)[:, None]
        slots, shares = self.index.slots, np.array(settings.difficulty_shares) / sum(settings.difficulty_shares)
        shape = workers, len(shares), slots

        def effects(names: tuple[str, ...], variances: tuple[float, ...]) -> dict[str, Effect]:
            return {
                name: Effect(name, shape, variance, self.skill_loadings if name == _SKILL else None)
                for name, variance in zip(names, variances, strict=True)
            }

        self._worker_effects = effects(_WORKER_EFFECTS, settings.worker_variances)
        self._expert_effects = effects(_EXPERT_EFFECTS, settings.expert_variances)
        accuracy = np.empty((workers + 1, *shape[1:]))
        accuracy[:-1] = 1 / slots + (1 - 1 / slots) * np.array(settings.worker_knowledge)[:, None]
        accuracy[-1] = np.array(settings.expert_accuracy)[:, None]
        self._log_odds = np.log(accuracy / (1 - accuracy))
        self._difficulty_shares = shares
        self._prior: Floats = np.outer(shares, np.full(slots, 1 / slots))
        self._confusion: Floats = np.tile((1 - np.eye(slots)) / (slots - 1), (workers + 1, 1, 1))
        self._confidence_slopes: Floats = np.full(workers + 1, settings.confidence_slope, float)
        self._scores, self._confidence_odds = np.zeros_like(self.index.levels), np.ones_like(self.index.levels)
        self._prior_skill_variance = self._worker_effects[_SKILL].variance
        self.skill_precision: Floats = np.full(workers, 1 / self._prior_skill_variance)
        self.parameters = self._parameters(self._log_odds)
        self._optimism = Optimism(settings)
        self._fitted = 0, 0  # how many answers, and how many of the expert's labels

    def fit(self, task: Ints, worker: Ints, label: Ints, confidence: Floats, shuffled: Ints) -> None:
        """Take the columns of all answers so far."""
        self.index.add(task, worker, label, confidence)
        self.refit(shuffled)

    def refit(self, shuffled: Ints) -> None:
        """Fit to what `index` holds now. It starts from the last fit, and works longer if more answers are new."""
        settings, index = self._settings, self.index
        (answers_before, checked_before), self._fitted = self._fitted, (len(index), len(index.checked))
        if len(index) == answers_before:
            return
        if answers_before:
            self._measure_optimism(index.checked[checked_before:])
        new = max(1 - answers_before / len(index), 1 - checked_before / len(index.checked) if checked_before else 0)
        training, confident = TrainingSet.of(index, shuffled, settings), self._score_confidences()
        for remaining in reversed(range(max(settings.min_iterations, round(settings.iterations * new)))):
            slopes = self._confidence_slopes[confident, None]
            self._confidence_odds[confident] = np.exp(slopes * self._scores[confident])
            found = self._iterate(training)
            if index.slots > 2 and remaining % _CONFUSION_EVERY == 0:
                self._confusion = _shrunk_confusion(found.confusion_counts, settings)

        skill, (fitted, trusted) = self._worker_effects[_SKILL], found.skill_information[:, :-1].clip(0)
        freedom, weight = (fitted / (fitted + 1 / skill.variance)).sum(), settings.skill_variance_weight
        skill.variance = ((skill.values**2).sum() + weight * self._prior_skill_variance) / (freedom + weight)
        self.skill_precision = trusted + 1 / skill.variance
        variance = np.append(1 / self.skill_precision, 0)[:, None, None] * self.skill_loadings**2
        self.parameters = self._parameters(self._log_odds / np.sqrt(1 + settings.caution * variance))

    def posterior(self, answers: TaskAnswers) -> Floats:
        return posterior(self.parameters, answers)

    def expert_chances(self, posterior: Floats) -> Floats:
        """The chance that the expert would name each slot, as [task, slot]."""
        return np.asarray(posterior.reshape(-1, self._prior.size) @ self._expert_says)

    def label_chances(self, tasks: Ints) -> Floats:
        """The chance that the expert would name each label, from the workers' answers alone, as [task, label]."""
        first, groups, _ = distinct(self.index.pattern[tasks])
        answers = self.index.answers(tasks[first])
        answers = answers._replace(slot=np.where(answers.worker == EXPERT, np.int8(SKIPPED), answers.slot))
        return self.index.unfold(tasks, self.expert_chances(self.posterior(answers))[groups])

    def expert_likelihood(self, weights: Floats) -> Floats:
        """The mean of these [task, slot] weights over what the expert would name, as [task, difficulty, class]."""
        return np.asarray(weights @ self._expert_says.T).reshape(-1, *self._prior.shape)

    @property
    def _expert_says(self) -> Floats:
        """As [state, slot]."""
        accuracy, slots = self.parameters.accuracy[-1][:, :, None], self.index.slots
        says: Floats = accuracy * np.eye(slots) + (1 - accuracy) * self.parameters.confusion[-1].T
        return says.reshape(-1, slots)

    def judged(self, tasks: Ints) -> Ints:
        """Those of the tasks that `predict` knows anything about."""
        return tasks[self.index.votes[tasks] > 0]

    def predict(self, tasks: Ints, *, before_expert: bool = False) -> Predictions:
        first = groups = np.arange(len(tasks))
        if not before_expert:
            first, groups, _ = distinct(self.index.pattern[tasks])
        answers = self.index.answers(tasks[first], before_expert=before_expert)
        states = self.posterior(answers)
        chances = self.expert_chances(states) * self.supported(answers, states)
        best = chances.argmax(1)
        risks = 1 - chances[np.arange(len(best)), best]
        return Predictions(self.index.labels(tasks, best[groups]), risks[groups], answers.agreement[groups])

    def supported(self, answers: TaskAnswers, posterior: Floats) -> Flags:
        """Which slots the tasks' own answers favour, without the class prior, as [task, slot].

        Some worker must have named the slot, unless the answers favour it above all others. That happens with a worker
        who swaps two labels.
        """
        return supported(answers, posterior, self.balancing_weights, not self.index.folded)

    @property
    def balancing_weights(self) -> Floats:
        """Weights on a posterior. Its weighted sum for a class ranks that class as if all were equally common.

        They are negative for a difficulty at which the expert tends to differ from the apparent class.
        """
        prior, accuracy = self.parameters.prior, self.parameters.accuracy[-1].mean(1, keepdims=True)
        return np.asarray((accuracy - (1 - accuracy) / (self.index.slots - 1)) * prior.sum(1, keepdims=True) / prior)

    @property
    def expert_agreement(self) -> Floats:
        """Each worker's chance of agreeing with the expert, as [worker, difficulty, class]."""
        _, accuracy, confusion, _ = self.parameters
        same_mistake = np.einsum("wla,la->wa", confusion[:-1], confusion[-1])[:, None]
        return np.asarray(accuracy[:-1] * accuracy[-1] + (1 - accuracy[:-1]) * (1 - accuracy[-1]) * same_mistake)

    @property
    def accuracies(self) -> Floats:
        """Each worker's chance of agreeing with the expert on a random task."""
        return np.asarray((self.expert_agreement * self.parameters.prior).sum((1, 2)))

    @property
    def optimism(self) -> float:
        """The errors that the expert found among labels that looked safe, over the errors that the model predicted."""
        return self._optimism.ratio

    def _measure_optimism(self, checked: Ints) -> None:
        """Test the model on labels that it has not been fitted to yet. With many workers, it overfits the others."""
        answers = self.index.answers(checked)
        chances = self.expert_chances(self.posterior(self.index.answers(checked, before_expert=True)))
        self._optimism.add(1 - chances.max(1), chances.argmax(1) != answers.slot[answers.worker == EXPERT])

    def _parameters(self, log_odds: Floats) -> ModelParameters:
        accuracy = 1 / (1 + np.exp(-log_odds.clip(-9, 9)))  # never 0 or 1, so that no answer is impossible
        return ModelParameters(self._prior, accuracy, self._confusion, self._confidence_odds)

    def _score_confidences(self) -> Ints:
        """Score each level by its rank among the worker's own, since a stated confidence is rarely a true chance.

        Returns the workers who state a confidence.
        """
        confident = np.flatnonzero(self.index.levels[:, 1:].any(1))
        counts = self.index.levels[confident, 1:]
        rank = (counts.cumsum(1) - counts / 2 + 0.5) / (counts.sum(1, keepdims=True) + 1)
        self._scores[confident, 1:] = np.log(rank / (1 - rank)) / _LOGISTIC_DEVIATION
        return confident

    def _iterate(self, training: TrainingSet) -> Gradients:
        """One step of expectation-maximization, with Newton steps for the maximization."""
        settings, parameters = self._settings, self._parameters(self._log_odds)
        states = posterior(parameters, training.answers)
        loadings = self.skill_loadings.ravel()
        found = gradients(parameters, training.answers, states, training.weights, self._scores, loadings)
        for effects, rows in (self._worker_effects, slice(-1)), (self._expert_effects, slice(-1, None)):
            for effect in effects.values():
                effect.newton_step(self._log_odds[rows], found.accuracy[rows], found.accuracy_curvature[rows])
        slope = found.confidence - (self._confidence_slopes - settings.confidence_slope) / settings.confidence_variance
        step = slope / (found.confidence_curvature + 1 / settings.confidence_variance)
        self._confidence_slopes += step.clip(-0.5, 0.5)
        self._prior = self._refitted_prior(states, training.weights[:, 0])
        return found

    def _refitted_prior(self, states: Floats, weights: Floats) -> Floats:
        settings, states = self._settings, states.reshape(len(states), self._prior.size)
        net, gross = (np.dot(part, states).reshape(self._prior.shape) for part in (weights, weights.clip(0)))
        # What the negative weights take away is put back as the current prior has it. No count may fall to zero.
        counts = np.maximum(net + (gross.sum() - net.sum()) * self._prior, 0.1 * gross)
        shares = _normalized(counts.sum(1) + settings.difficulty_weight * self._difficulty_shares)
        classes = _normalized(counts.sum(0) + settings.class_weight)
        counts += settings.independence_weight * len(classes) * np.outer(shares, classes)
        return shares[:, None] * _normalized(counts, 1)


def _shrunk_confusion(counts: Floats, settings: ModelSettings) -> Floats:
    """Shrink each worker's confusion toward that of all workers, scaled by the worker's bias toward each answer."""
    slots, weight = counts.shape[1], settings.label_bias_weight
    popular = _normalized((counts.sum((0, 2)) + weight)[:, None] * (1 - np.eye(slots)))
    pooled = _normalized(counts.sum(0) + slots * popular)
    bias = (counts.sum(2) + weight) / (counts.sum(1) @ pooled.T + weight)
    return _normalized(counts + settings.confusion_weight * slots * _normalized(pooled * bias[:, :, None], 1), 1)


def _normalized(counts: Floats, axis: int = 0) -> Floats:
    return np.asarray(counts / counts.sum(axis, keepdims=True))
