"""What the router has learned about a job. It is only a cache: all of it can be worked out again from the view."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from labelsure.arrays import Ints
from labelsure.codes import EXPERT
from labelsure.models import DifficultyModel
from labelsure.policies.adaptive.settings import RouterSettings
from labelsure.policies.view import AnswerLog, View

if TYPE_CHECKING:
    from labelsure.models.text.model import TextModel


class Knowledge:
    def __init__(self, view: View, settings: RouterSettings, earlier: "Knowledge | None" = None) -> None:
        rng = np.random.default_rng(view.seed)
        self.settings, self._job = settings, _identity(view)
        self.shuffled: Ints = rng.permutation(view.tasks).astype(np.int32)
        self.model = DifficultyModel(view.tasks, view.workers, view.labels, settings)
        self._content, self.text = view.content, self._text_model(view, earlier)
        self.error_price: float | None = None  # from the last decision

        # Per task: a hash of the workers who can take it, and of its number of rows.
        starts, limited = view.reach.by_task
        hashes = rng.integers(2**63, size=view.workers, dtype=np.uint64)
        self.profiles: NDArray[np.uint64] = np.diff(np.append(np.uint64(0), hashes[limited].cumsum())[starts])
        if view.weights is not None:
            self.profiles += view.weights.astype(np.uint64)

    def is_about(self, view: View) -> bool:
        """Not if the view is of another job, if a worker has joined, or if the content was replaced."""
        same = self._job == _identity(view) and self._content is view.content
        return same and len(view.answers.task) >= len(self.model.index)

    def update(self, view: View) -> None:
        """Fit the model once for each round that it has not seen.

        Each fit starts from the last, and measures the model's optimism on labels that are new to it. So after a
        restart, the same fits in the same order give the same model. Held answers from before the pilot go with it.
        """
        answers = view.answers
        rounds = np.arange(
            max(1, view.round + 1 - self.settings.replayed_rounds), view.round, dtype=answers.round.dtype
        )
        for end in [*np.searchsorted(answers.round, rounds, side="right"), len(answers.task)]:
            if end > len(self.model.index):
                self._fit(AnswerLog._make(column[:end] for column in answers))

    def _fit(self, answers: AnswerLog) -> None:
        new = AnswerLog._make(column[len(self.model.index) :] for column in answers)
        self.model.index.add(answers.task, answers.worker, answers.label, answers.confidence)
        if self.text:
            labelled, checked = new.label >= 0, (new.label >= 0) & (new.worker == EXPERT)
            self.text.test(new.task[labelled], new.task[checked], new.label[checked])
        self.model.refit(self.shuffled)
        if self.text:
            self.text.fit()

    def _text_model(self, view: View, earlier: "Knowledge | None") -> "TextModel | None":
        if view.content is None:
            return None
        # These import Polars and SciPy's sparse matrices, which a job with no content never needs.
        from labelsure.models.text.features import Features
        from labelsure.models.text.model import TextModel

        if earlier and earlier.text and earlier._content is view.content:
            features = earlier.text.features
        else:
            features = Features.of(view.content, view.tasks, view.labels, self.settings)
        return TextModel(features, self.model, self.shuffled, self.settings)


def _identity(view: View) -> tuple[int, ...]:
    return view.seed, view.tasks, view.labels, view.workers
