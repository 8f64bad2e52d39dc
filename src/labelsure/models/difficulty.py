"""The router's model of workers: Dawid and Skene's, with shared mistakes and with priors that pool what is known.

Each task has a hidden *apparent class* and a difficulty. Given those, answers are independent, and the expert's label
is one more answer. So workers can be wrong together: agreeing with each other need not mean agreeing with the expert.
The log-odds of naming the apparent class are a sum of effects, each shrunk toward zero, so that a worker with few
answers is taken to be like the rest.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.codes import EXPERT
from labelsure.models import inference
from labelsure.models.cards import CardIndex, Cards
from labelsure.models.inference import Tables
from labelsure.models.sample import Sample

# Prior beliefs about easy, middling and hard tasks.
_SHARES = (0.68, 0.17, 0.15)
_WORKER_KNOWS = (0.93, 0.5, 0.2)  # and guesses otherwise
_EXPERT_HITS = (0.993, 0.91, 0.5)
LOADS = (1.3, 1.0, 0.3)  # how much skill matters

# The prior variance of each effect, by what it varies with: worker, difficulty, class.
_WORKER_EFFECTS = {"": 0.8, "d": 0.2, "w": 0.4, "c": 0.2, "wc": 0.25, "wd": 0.25, "wdc": 0.2}
_EXPERT_EFFECTS = {"": 1.1, "d": 0.5, "dc": 0.35}
_TRUST, _TRUST_VARIANCE = 1.1, 0.25  # log-odds gained by a confidence one standard deviation above a worker's usual

_SHARE_TASKS, _CLASS_TASKS, _STATE_TASKS = 20.0, 5.0, 10.0  # the priors' weight on the mix of tasks
_CAUTION = 0.2  # how far doubt about a worker pulls their log-odds toward zero
_ITERATIONS = 20

_LOOKS_SAFE = 0.15  # the risks on which the model's optimism is measured
_OPTIMISM_ERRORS = 12.0  # the prior's weight on there being none
_MEMORY = 0.9  # per refit


@dataclass
class _Effect:
    values: Floats
    variance: float
    loads: Floats

    @classmethod
    def of(cls, axes: str, variance: float, shape: tuple[int, ...]) -> "_Effect":
        values = np.zeros([size if axis in axes else 1 for axis, size in zip("wdc", shape, strict=True)])
        return cls(values, variance, np.reshape(LOADS if axes == "w" else 1.0, (-1, 1)))

    def improve(self, log_odds: Floats, slope: Floats, curvature: Floats) -> None:
        """Take one Newton step, and leave in `slope` what remains for the other effects."""
        axes = tuple(axis for axis, size in enumerate(self.values.shape) if size == 1)
        gain = np.add.reduce(slope * self.loads, axes, keepdims=True) - self.values / self.variance
        step = gain / (np.add.reduce(curvature * self.loads**2, axes, keepdims=True) + 1 / self.variance)
        step /= np.maximum(1, np.abs(step))
        self.values += step
        log_odds += step * self.loads
        slope -= curvature * (step * self.loads)


class Guesses(NamedTuple):
    labels: Ints  # per task: the likeliest of those that its answers support
    risks: Floats  # that the expert would disagree
    agreement: Ints


class DifficultyModel:
    def __init__(self, tasks: int, workers: int, labels: int) -> None:
        self.index = CardIndex(tasks, workers, labels)
        slots, shares = self.index.slots, np.array(_SHARES) / sum(_SHARES)
        shape = workers, len(shares), slots
        hits = np.empty((workers + 1, *shape[1:]))
        hits[:-1], hits[-1] = 1 / slots + (1 - 1 / slots) * np.c_[list(_WORKER_KNOWS)], np.c_[list(_EXPERT_HITS)]
        self._log_odds = np.log(hits / (1 - hits))
        self._workers = {axes: _Effect.of(axes, variance, shape) for axes, variance in _WORKER_EFFECTS.items()}
        self._expert = [_Effect.of(axes, variance, shape) for axes, variance in _EXPERT_EFFECTS.items()]
        self._shares = shares
        self._prior: Floats = np.outer(shares, np.full(slots, 1 / slots))
        self._slip: Floats = np.tile((1 - np.eye(slots)) / (slots - 1), (workers + 1, 1, 1))
        self._trust: Floats = np.full(workers + 1, _TRUST)
        self._scores, self._tilt = np.zeros_like(self.index.levels), np.ones_like(self.index.levels)
        self.precision: Floats = np.full(workers, 1 / _WORKER_EFFECTS["w"])  # of each worker's skill
        self.tables = self._tables(self._log_odds)
        self._foreseen = self._errors = 0.0

    def learn(self, task: Ints, worker: Ints, label: Ints, confidence: Floats, shuffled: Ints) -> None:
        """Take the columns of all answers so far, and refit from the last fit, for longer the more of them are new."""
        before = len(self.index), len(self.index.checked)
        if len(task) == before[0]:
            return
        self.index.add(task, worker, label, confidence)
        if before[0]:
            self._score(self.index.checked[before[1] :])
        new = max(1 - before[0] / len(task), 1 - before[1] / len(self.index.checked) if before[1] else 0)
        sample, confident = Sample.of(self.index, shuffled), self._rank_confidences()
        iterations = max(3, round(_ITERATIONS * new))
        for iteration in range(iterations):
            self._tilt[confident] = np.exp(self._trust[confident, None] * self._scores[confident])
            pull = self._improve(sample)
            if self.index.slots > 2 and (iterations - 1 - iteration) % 5 == 0:
                self._slip = _slips(pull.slips)

        skill, (fitted, trusted) = self._workers["w"], pull.information[:, :-1].clip(0)
        known = (fitted / (fitted + 1 / skill.variance)).sum()  # how many workers' worth of skill has been seen
        skill.variance = ((skill.values**2).sum() + 4 * _WORKER_EFFECTS["w"]) / (known + 4)
        self.precision = trusted + 1 / skill.variance
        doubt = np.append(1 / self.precision, 0)[:, None, None] * skill.loads**2
        self.tables = self._tables(self._log_odds / np.sqrt(1 + _CAUTION * doubt))

    def states(self, tasks: Ints) -> Floats:
        return inference.states(self.tables, self.index.cards(tasks))

    def verdicts(self, states: Floats) -> Floats:
        """The chance of each slot being the expert's, as [task, slot]."""
        hit, slots = self.tables.hit[-1][:, :, None], self.index.slots
        says = hit * np.eye(slots) + (1 - hit) * self.tables.slip[-1].T
        return np.asarray(states.reshape(-1, hit.size) @ says.reshape(-1, slots))

    def guesses(self, tasks: Ints, *, before_expert: bool = False) -> Guesses:
        first = kinds = np.arange(len(tasks))
        if not before_expert:
            _, first, kinds = np.unique(self.index.pattern[tasks], return_index=True, return_inverse=True)
        cards = self.index.cards(tasks[first], before_expert=before_expert)
        states = inference.states(self.tables, cards)
        verdicts = self.verdicts(states) * self.supported(cards, states)
        labels = self.index.labels(tasks, verdicts.argmax(1)[kinds])
        return Guesses(labels, 1 - verdicts.max(1)[kinds], cards.agreement[kinds])

    def supported(self, cards: Cards, states: Floats) -> Flags:
        """Which slots the tasks' own answers speak for, with the class prior left out, as [task, slot].

        Some worker must have named the slot, unless the answers point to it more than to any other, as those of a
        worker who swaps two labels do.
        """
        support = np.einsum("tda,da->ta", states, self.levelling)
        named = np.zeros((len(states), self.index.slots + 1), bool)  # skips go in the last column
        named[cards.owners, cards.slot] = True
        named = named[:, :-1]
        implied = (support == support.max(1, keepdims=True)) & named.any(1, keepdims=True) & (not self.index.folded)
        return np.asarray((named & (support > support.mean(1, keepdims=True))) | implied)

    @property
    def levelling(self) -> Floats:
        """Weights on a task's states, whose sum for a class ranks it as if all classes were equally common.

        They are negative for a difficulty at which the expert tends to differ from the apparent class.
        """
        prior, hit = self.tables.prior, self.tables.hit[-1].mean(1, keepdims=True)
        return np.asarray((hit - (1 - hit) / (self.index.slots - 1)) * prior.sum(1, keepdims=True) / prior)

    @property
    def agreement(self) -> Floats:
        """Each worker's chance of agreeing with the expert, as [worker, difficulty, class]."""
        _, hit, slip, _ = self.tables
        same_slip = np.einsum("wla,la->wa", slip[:-1], slip[-1])[:, None]
        return np.asarray(hit[:-1] * hit[-1] + (1 - hit[:-1]) * (1 - hit[-1]) * same_slip)

    @property
    def accuracies(self) -> Floats:
        """The same, on a random task."""
        return np.asarray((self.agreement * self.tables.prior).sum((1, 2)))

    @property
    def optimism(self) -> float:
        """How many times as often as foreseen the expert has disagreed with labels that looked safe."""
        return (self._errors + _OPTIMISM_ERRORS) / (self._foreseen + _OPTIMISM_ERRORS)

    def _score(self, checked: Ints) -> None:
        """Test the model on labels that it has not been fitted to. With many workers it flatters itself on the rest."""
        cards = self.index.cards(checked)
        verdicts = self.verdicts(inference.states(self.tables, self.index.cards(checked, before_expert=True)))
        risk, wrong = 1 - verdicts.max(1), verdicts.argmax(1) != cards.slot[cards.worker == EXPERT]
        self._foreseen = _MEMORY * self._foreseen + float(risk[risk < _LOOKS_SAFE].sum())
        self._errors = _MEMORY * self._errors + float(wrong[risk < _LOOKS_SAFE].sum())

    def _tables(self, log_odds: Floats) -> Tables:
        return Tables(self._prior, 1 / (1 + np.exp(-log_odds.clip(-9, 9))), self._slip, self._tilt)

    def _rank_confidences(self) -> Ints:
        """Score each level by its rank among the worker's own, since a stated confidence is rarely a true chance."""
        confident = np.flatnonzero(self.index.levels[:, 1:].any(1))
        counts = self.index.levels[confident, 1:]
        rank = (counts.cumsum(1) - counts / 2 + 0.5) / (counts.sum(1, keepdims=True) + 1)
        self._scores[confident, 1:] = np.log(rank / (1 - rank)) / 1.8
        return confident

    def _improve(self, sample: Sample) -> inference.Pull:
        """One step of expectation-maximization, with Newton steps for the maximization."""
        tables = self._tables(self._log_odds)
        states = inference.states(tables, sample.cards)
        pull = inference.pull(tables, sample.cards, states, sample.weights, self._scores, np.array(LOADS))
        for effects, rows in (self._workers.values(), slice(-1)), (self._expert, slice(-1, None)):
            for effect in effects:
                effect.improve(self._log_odds[rows], pull.slope[rows], pull.curvature[rows])
        gain = pull.tilt_slope - (self._trust - _TRUST) / _TRUST_VARIANCE
        self._trust += (gain / (pull.tilt_curvature + 1 / _TRUST_VARIANCE)).clip(-0.5, 0.5)

        net, gross = (
            np.tensordot(weights, states, 1) for weights in (sample.weights[:, 0], sample.weights[:, 0].clip(0))
        )
        counts = np.maximum(net + (gross.sum() - net.sum()) * self._prior, 0.1 * gross)
        shares = _normalized(counts.sum(1) + _SHARE_TASKS * self._shares)
        classes = _normalized(counts.sum(0) + _CLASS_TASKS)
        counts += _STATE_TASKS * len(classes) * np.outer(shares, classes)
        self._prior = shares[:, None] * _normalized(counts, 1)
        return pull


def _slips(counts: Floats) -> Floats:
    """Shrink each worker's confusions toward the pool's, scaled by the worker's taste for each answer."""
    slots = counts.shape[1]
    popular = _normalized((counts.sum((0, 2)) + 3)[:, None] * (1 - np.eye(slots)))
    pooled = _normalized(counts.sum(0) + slots * popular)
    taste = (counts.sum(2) + 3) / (counts.sum(1) @ pooled.T + 3)
    return _normalized(counts + 2 * slots * _normalized(pooled * taste[:, :, None], 1), 1)


def _normalized(counts: Floats, axis: int = 0) -> Floats:
    return np.asarray(counts / counts.sum(axis, keepdims=True))
