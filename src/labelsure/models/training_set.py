"""The tasks that the difficulty model is fitted to, and the weight of each.

Workers who copy each other look accurate on unlabelled tasks. So those tasks get less weight, until they cannot
outweigh the expert's labels. But the expert's tasks are a biased sample, since they were chosen by their answers. So a
labelled task counts in full only for what came after that choice: its earlier answers are added a second time, with a
negative weight.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.models.answer_index import AnswerIndex, TaskAnswers
from labelsure.models.grouping import distinct
from labelsure.models.settings import ModelSettings


class TrainingSet(NamedTuple):
    answers: TaskAnswers
    weights: Floats  # [task, use], as `likelihood.gradients` takes them

    @classmethod
    def of(cls, index: AnswerIndex, shuffled: Ints, settings: ModelSettings) -> "TrainingSet":
        """`shuffled` are all the tasks, in an order that does not depend on their answers."""
        workers = len(index.skips) - 1
        limit = max(settings.training_tasks, settings.training_tasks_per_worker * workers)
        answered = index.first_answered(shuffled, limit)
        checked = index.checked[:: len(index.checked) // limit + 1]
        total = settings.unlabelled_per_label * (len(checked) + workers) / max(1, workers / settings.crowd_size)
        weight = min(1.0, total / max(1, len(answered)))

        unlabelled = answered[~np.isin(answered, checked)]
        first, _, count = distinct(index.pattern[unlabelled])
        parts = index.answers(unlabelled[first]), index.answers(checked), index.answers(checked, before_expert=True)
        weights = (
            np.outer(weight * count, [1, 1, settings.unlabelled_information]),
            np.ones((len(checked), 3)),
            np.outer(weight * np.isin(checked, answered) - 1, [1, 0, 0]),
        )
        starts = np.concatenate([[0], *(np.diff(part.starts) for part in parts)]).cumsum()
        columns = (np.concatenate(column) for column in list(zip(*parts, strict=True))[1:])
        return cls(TaskAnswers(starts, *columns), np.concatenate(weights))
