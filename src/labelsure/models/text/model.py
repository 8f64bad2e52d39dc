"""The chance of each label, given a task's content and any answers that it has.

Three models read the content:

- a logistic regression, trained on the expert's labels and, with less weight, on what workers' answers imply;
- naive Bayes, trained on those and on the regression's guesses for other tasks;
- a *correction*: a second regression, which starts from the workers' answers and learns where the expert differs.

One stack combines the first two, for tasks with no answer. Another combines all three with the answers.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.codes import UNASKED
from labelsure.models.difficulty import DifficultyModel, Predictions
from labelsure.models.optimism import Optimism
from labelsure.models.text.features import Features
from labelsure.models.text.logistic import Logistic
from labelsure.models.text.naive_bayes import NaiveBayes
from labelsure.models.text.ranking import highest
from labelsure.models.text.settings import TextSettings
from labelsure.models.text.stacking import Stack, softmax

_KEPT = 4  # labels, for each task
_SCORES_AT_ONCE = 200_000
_TARGETS = 2**24  # training tasks times classes; bounds the memory


class Likeliest(NamedTuple):
    """Each task's likeliest labels and their chances, the best first."""

    labels: Ints
    chances: Floats


class TextModel:
    """Each round, call `test` before the model of the workers is fitted to it, and `fit` after that."""

    def __init__(self, features: Features, workers: DifficultyModel, shuffled: Ints, settings: TextSettings) -> None:
        """`shuffled` are all the tasks, in a random order."""
        tasks, labels = len(shuffled), workers.index.classes
        self.features, self._workers, self._index, self._settings = features, workers, workers.index, settings
        self._regression, self._correction = (
            Logistic(features, settings.name_weight, settings),
            Logistic(features, 0, settings),
        )
        self._bayes = NaiveBayes(features.tasks.terms, shuffled[:0], np.empty((0, labels), "f4"), settings.term_prior)
        self._text_stack = Stack(settings.text_stack, settings.tails[0], labels, settings)
        self._answer_stack = Stack(settings.answer_stack, settings.tails[1], labels, settings)
        self._optimism = Optimism(settings)
        self.informative = False  # until the content is shown to say something about the labels
        self.errors_seen = 0

        self._guessed = np.sort(shuffled[: min(settings.guesses, _TARGETS // labels)])
        self._training: Ints = np.empty(0, np.int32)
        self._experience = 0.0  # the training tasks' total weight
        self._expert_labels, self._seen = np.full(tasks, UNASKED, np.int32), np.zeros(tasks, bool)
        # Worked out on demand. A task that the expert has labelled keeps what was said of it before that.
        kept = tasks, min(labels, _KEPT)
        self._likeliest = Likeliest(np.zeros(kept, np.int32), np.zeros(kept, np.float32))
        self._up_to_date = np.zeros(tasks, bool)

    @property
    def optimism(self) -> float:
        return self._optimism.ratio

    def test(self, tasks: Ints, checked: Ints, expert_labels: Ints) -> None:
        """Try the models on a round that they have not seen: the `tasks` with a new label, and the expert's part."""
        if not self._experience:  # so that a first round, or answers that the user brought, can be a test too
            first = np.random.default_rng(0).random(len(self._seen)) < self._settings.first_share
            self._test(tasks[first[tasks]], checked[first[checked]], expert_labels[first[checked]])
            self.fit()
            tasks, checked, expert_labels = (
                tasks[~first[tasks]],
                checked[~first[checked]],
                expert_labels[~first[checked]],
            )
        self._test(tasks, checked, expert_labels)

    def fit(self) -> None:
        settings, tasks = self._settings, self._training
        # The model of the workers has mended its own errors since the trials, so the stack must not mend them again.
        self._answer_stack.scores[-1] = self._answers(self._answer_stack.tasks)
        for stack in self._answer_stack, self._text_stack:
            stack.fit(*self._targets(stack.tasks), self._bayes.shares)
        self.informative |= self._text_stack.evidence > settings.evidence

        targets, weights = self._targets(tasks)
        self._regression.fit(tasks, targets, settings.label_cost * weights)
        self._experience = float(weights.sum())
        self._fit_correction()
        self._fit_bayes(targets)
        self._up_to_date = self._expert_labels >= 0

    def likeliest(self, tasks: Ints) -> Likeliest:
        labels, chances = self._likeliest
        for part in self._parts(np.sort(tasks[~self._up_to_date[tasks]])):
            labels[part], chances[part] = highest(self._chances(part, calibrated=True), labels.shape[1])
        self._up_to_date[tasks] = True
        return Likeliest(labels[tasks], chances[tasks])

    def judged(self, tasks: Ints) -> Ints:
        """As `DifficultyModel.judged`."""
        return tasks

    def predict(self, tasks: Ints, *, before_expert: bool = False) -> Predictions:
        """As `DifficultyModel.predict`. The expert's own label is never used."""
        labels, chances = self.likeliest(tasks)
        return Predictions(labels[:, 0], 1 - chances[:, 0], self._index.answers(tasks, before_expert=True).agreement)

    def _test(self, tasks: Ints, checked: Ints, expert_labels: Ints) -> None:
        settings, new = self._settings, np.unique(tasks[~self._seen[tasks]])
        self._up_to_date[tasks] = self._expert_labels[tasks] >= 0
        labels, chances = self.likeliest(checked)
        self._expert_labels[checked], self._seen[new] = expert_labels, True
        if self._experience:
            wrong = labels[:, 0] != expert_labels
            self._optimism.add(1 - chances[:, 0], wrong)
            self.errors_seen += int(wrong.sum())
            for stack, own in (self._text_stack, new), (self._answer_stack, checked[self._index.votes[checked] > 0]):
                trials = _spread(own, stack.limit // 2)
                stack.add(trials, self._scores(trials, stack), self._experience)

        answered = _spread(new[self._expert_labels[new] < 0], settings.answered_tasks - len(self._training))
        training = np.concatenate([self._training, np.setdiff1d(checked, self._training), answered])
        self._training = training[: min(settings.training_limit, _TARGETS // self._index.classes)]

    def _fit_correction(self) -> None:
        settings, earlier = self._settings, self._correction.tasks
        both = self._training[(self._expert_labels[self._training] >= 0) & (self._index.votes[self._training] > 0)]
        if len(both):
            tasks = np.append(earlier, np.setdiff1d(both, earlier))
            targets, weights = self._targets(tasks)
            offsets = settings.correction_offset * self._answers(tasks)
            self._correction.fit(tasks, targets, settings.correction_cost * weights, offsets)

    def _fit_bayes(self, targets: Floats) -> None:
        others = np.setdiff1d(self._guessed, self._training, assume_unique=True)
        guesses = np.concatenate([targets, softmax(self._settings.sharpness * self._regression.scores(others))])
        tasks = np.append(self._training, others)
        self._bayes = NaiveBayes(self.features.tasks.terms, tasks, guesses, self._settings.term_prior)

    def _targets(self, tasks: Ints) -> tuple[Floats, Floats]:
        """What is now believed of tasks that somebody has labelled, and how much that counts."""
        targets, known = np.zeros((len(tasks), self._index.classes), np.float32), self._expert_labels[tasks] >= 0
        targets[known, self._expert_labels[tasks[known]]] = 1
        if len(others := tasks[~known]):
            targets[~known] = self._chances(others) if self.informative else softmax(self._answers(others))
        return targets, np.where(known, 1, self._settings.answer_weight).astype(np.float32)

    def _chances(self, tasks: Ints, *, calibrated: bool = False) -> Floats:
        chances, answered = np.empty((len(tasks), self._index.classes), np.float32), self._index.votes[tasks] > 0
        for stack, own in (self._text_stack, ~answered), (self._answer_stack, answered):
            if own.any():
                stacked = stack.chances(self._scores(tasks[own], stack))
                chances[own] = stack.calibration.apply(stacked, self._bayes.shares) if calibrated else stacked
        return chances

    def _scores(self, tasks: Ints, stack: Stack) -> Floats:
        """As [model, task, class]."""
        scores = [self._regression.scores(tasks), self._bayes.scores(tasks)]
        if stack is self._answer_stack:
            scores += [self._correction.scores(tasks), self._answers(tasks)]
        return np.array(scores)

    def _answers(self, tasks: Ints) -> Floats:
        return np.log(self._workers.label_chances(tasks), dtype=np.float32)

    def _parts(self, tasks: Ints) -> list[Ints]:
        size = max(1, _SCORES_AT_ONCE // max(self._index.classes, 10))
        return [tasks[start : start + size] for start in range(0, len(tasks), size)]


def _spread(tasks: Ints, count: int) -> Ints:
    """At most `count` of the tasks, from all over the list."""
    return tasks[np.linspace(0, len(tasks), np.clip(count, 0, len(tasks)), endpoint=False, dtype=int)]
