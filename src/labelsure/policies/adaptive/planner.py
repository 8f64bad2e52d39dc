"""Plans for many tasks at once. Tasks with the same answers and the same workers share one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labelsure.arrays import Flags, Floats, Ints
from labelsure.models import DifficultyModel
from labelsure.models.cards import AGREEMENTS, Cards
from labelsure.models.inference import states as infer_states
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.candidates import Candidates
from labelsure.policies.adaptive.lookahead import COST, LEAVE, LEFT, RELEASE, Terms, look_ahead
from labelsure.policies.view import View

_SHORTLIST = 12  # of the workers who can take every task
_AT_ONCE = 20_000  # bounds the memory for the tasks' states


class Plans(NamedTuple):
    """Per task. `expected` and `actions` are those of `look_ahead`."""

    expected: Floats
    actions: Ints
    slot: Ints  # the best label now
    risk: Floats  # that the expert would disagree with it
    supported: Flags  # by the task's own answers, without which it cannot be released
    agreement: Ints
    exposure: Floats


class Planner:
    def __init__(self, view: View, model: DifficultyModel, reach: NDArray[np.uint64], error_price: float) -> None:
        """`reach` is equal for tasks with the same workers and rows; `error_price` need only be near the true one."""
        self.view, self.model, self._reach, self.error_price = view, model, reach, error_price
        self.accuracies = model.accuracies
        self.surcharges: Floats = np.zeros((len(AGREEMENTS), model.index.slots))  # as in `Terms`
        given = model.index.levels.sum(1) + 1
        answered = given / (given + model.index.skips)
        self.prices = view.prices / answered[:-1]  # of a label, since skips are paid too
        self.prices[answered[:-1] < 0.1] += view.expert_price  # or a free worker would be asked for ever
        self._expert_answers = float(answered[-1])
        self.unlimited = np.flatnonzero(view.reach.unlimited & view.available)
        error_costs = np.outer([0.03, 0.3, 3], view.expert_price * (1 - self.accuracies[self.unlimited]))
        ranks = (self.prices[self.unlimited] + error_costs).argsort(1).argsort(1).min(0)
        self._shortlist = self.unlimited[ranks.argsort(kind="stable")[:_SHORTLIST]]

    def alike(self, tasks: Ints) -> tuple[Ints, Ints, Ints]:
        """One task of each kind, the kind of each task, and the size of each kind."""
        keys = self.model.index.pattern[tasks] + self._reach[tasks]
        _, kinds, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        examples = np.empty(len(sizes), np.int64)
        examples[kinds] = tasks
        return examples, kinds, sizes

    def candidates(self, tasks: Ints, unlimited: Ints) -> Candidates:
        cards = self.model.index.cards(tasks)
        return Candidates.of(self.view, tasks, (cards.starts, cards.worker), unlimited)

    def plan(self, tasks: Ints, sizes: Ints, error_prices: Floats, audit: AuditRates) -> Plans:
        """`sizes` says how many tasks each stands for."""
        _, hit, slip, _ = self.model.tables
        view = self.view
        terms = Terms(
            hit,
            slip,
            self.model.levelling,
            self.surcharges,
            self.prices,
            view.expert_price,
            audit.rate,
            self._expert_answers,
            error_prices,
            self.error_price,
        )
        parts = [
            self._plan(tasks[start : start + _AT_ONCE], sizes[start : start + _AT_ONCE], audit, terms)
            for start in range(0, len(tasks) + 1, _AT_ONCE)
        ]
        return Plans._make(map(np.concatenate, zip(*parts, strict=True)))

    def _plan(self, tasks: Ints, sizes: Ints, audit: AuditRates, terms: Terms) -> Plans:
        exposures = audit.exposures(tasks)
        cards = self.model.index.cards(tasks)
        states = infer_states(self.model.tables, cards)
        candidates = Candidates.of(self.view, tasks, (cards.starts, cards.worker), self._shortlist)
        fresh, agreement = (self.model.index.votes[tasks] == 0)[candidates.owners], cards.agreement
        expected, actions = look_ahead(states, agreement, exposures, *candidates.where(~fresh), terms)
        verdicts = self.model.verdicts(states)
        best = verdicts.argmax(1)
        supported = self.model.supported(cards, states)[np.arange(len(tasks)), best]
        kinds, lanes = np.nonzero((actions == RELEASE) & ~supported[:, None])  # the look-ahead judges that only roughly
        actions[kinds, lanes], expected[kinds, :, lanes] = LEAVE, 0
        expected[kinds, COST, lanes], expected[kinds, LEFT, lanes] = terms.expert_price, 1
        if fresh.any():
            openers = candidates.where(fresh).unbeaten(self.prices, self.accuracies)
            owners = openers.owners
            opened = self._open(tasks[owners], sizes[owners], exposures[owners], openers.workers, terms)
            for lane in range(len(terms.error_prices)):
                better = np.flatnonzero(opened[:, COST, lane] < expected[owners, COST, lane])
                better = better[np.argsort(-opened[better, COST, lane])]  # the cheapest is written last
                expected[owners[better], :, lane] = opened[better, :, lane]
                actions[owners[better], lane] = openers.workers[better]
        return Plans(
            expected, actions, best, 1 - verdicts.max(1) * self._expert_answers, supported, agreement, exposures
        )

    def _open(self, tasks: Ints, sizes: Ints, exposures: Floats, workers: Ints, terms: Terms) -> Floats:
        """What is expected of asking each worker first.

        With no answer yet there are no likely classes to focus on, so plan onward from each possible answer: from all
        of them for a common kind of task, and from a few for a rare one.
        """
        prior, hit, slip, _ = self.model.tables
        slots = prior.shape[1]
        tries = sizes.clip(2, slots)
        first, pair = tries.cumsum() - tries, np.repeat(np.arange(len(tasks)), tries)
        said = ((np.arange(len(pair)) - first[pair]) * slots // tries[pair] + tasks[pair]) % slots
        cards = Cards(np.arange(len(pair) + 1), workers[pair], said.astype(np.int8), np.zeros(len(pair), np.int8))
        onward = Candidates.of(self.view, tasks[pair], (cards.starts, cards.worker), self._shortlist)
        expected, _ = look_ahead(
            infer_states(self.model.tables, cards), cards.agreement, exposures[pair], *onward, terms
        )

        hits = (prior * hit).sum(1)
        chances = (hits + np.einsum("wla,wa->wl", slip, prior.sum(0) - hits))[cards.worker, said]
        expected = np.add.reduceat(expected * (chances / np.bincount(pair, chances)[pair])[:, None, None], first)
        expected[:, COST] += self.prices[workers, None]
        return expected
