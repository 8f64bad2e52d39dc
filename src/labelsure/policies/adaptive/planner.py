"""Routes for many tasks at once. Tasks with the same answers, workers and rows form a group, which shares a route."""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats, Ints
from labelsure.models.answer_index import AGREEMENTS, TaskAnswers
from labelsure.models.difficulty import Predictions
from labelsure.models.grouping import distinct
from labelsure.policies.adaptive import text_evidence
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.eligibility import EligibleWorkers
from labelsure.policies.adaptive.knowledge import Knowledge
from labelsure.policies.adaptive.lookahead import COST, LEAVE, LEFT, NO_TEXT, RELEASE, SearchInputs, look_ahead
from labelsure.policies.view import View

_AT_ONCE = 20_000  # tasks; bounds the memory for their posteriors


class Routes(NamedTuple):
    """Per task. `expected` and `actions` are those of `look_ahead`."""

    expected: Floats
    actions: Ints
    slot: Ints  # the best label now
    risk: Floats  # the chance that the expert would give another
    supported: Flags  # by the task's own answers or content; otherwise the label cannot be released
    agreement: Ints
    exposure: Floats
    unanswered: Flags

    @property
    def weighted_risk(self) -> Floats:
        """A release's chance of being a strike is this times the audit rate."""
        return self.risk * self.exposure


class Planner:
    def __init__(self, view: View, knowledge: Knowledge, error_price: float) -> None:
        """`error_price` only puts workers in order, so it need not be exact."""
        self.view, self.model, self.settings = view, knowledge.model, knowledge.settings
        self.error_price, self._profiles = error_price, knowledge.profiles
        self.text = knowledge.text if knowledge.text and knowledge.text.informative else None
        self.predictor = self.text or self.model
        index = self.model.index
        self.accuracies = self.model.accuracies
        self.surcharges: Floats = np.zeros((len(AGREEMENTS), index.slots))  # as in `SearchInputs`
        given = index.levels.sum(1) + 1
        answer_rates = given / (given + index.skips)
        self.prices = view.prices / answer_rates[:-1]  # of a label, since skips are paid too
        # Without this, a free worker who always skips would be asked for ever.
        self.prices[answer_rates[:-1] < self.settings.min_answer_rate] += view.expert_price
        self._expert_answer_rate = float(answer_rates[-1])
        self.unlimited = np.flatnonzero(view.reach.unlimited & view.available)
        error_costs = view.expert_price * (1 - self.accuracies[self.unlimited])
        costs = self.prices[self.unlimited] + np.outer(self.settings.shortlist_prices, error_costs)
        best_ranks = costs.argsort(1).argsort(1).min(0)
        self._shortlist = self.unlimited[best_ranks.argsort(kind="stable")[: self.settings.shortlist]]

    def grouped(self, tasks: Ints) -> tuple[Ints, Ints, Ints]:
        """One task from each group, the group of each task, and the size of each group."""
        keys = self.model.index.pattern[tasks] + self._profiles[tasks]
        if self.text:
            keys += text_evidence.hashes(self.text, tasks, self.view.workers > 0 and not self.model.index.folded)
        _, groups, sizes = distinct(keys)
        examples = np.empty(len(sizes), np.int64)
        examples[groups] = tasks
        return examples, groups, sizes

    def predictions(self, tasks: Ints, groups: Ints, routes: Routes) -> Predictions:
        """For each of these tasks, given its place among the routes."""
        if self.text:
            return self.text.predict(tasks)
        return Predictions(
            self.model.index.labels(tasks, routes.slot[groups]), routes.risk[groups], routes.agreement[groups]
        )

    def eligible(self, tasks: Ints, unlimited: Ints) -> EligibleWorkers:
        return EligibleWorkers.of(self.view, tasks, self.model.index.answers(tasks), unlimited)

    def routes(self, tasks: Ints, sizes: Ints, error_prices: Floats, audit: AuditRates) -> Routes:
        """`sizes` says how many tasks each stands for."""
        model, settings = self.model, self.settings
        inputs = SearchInputs(
            accuracy=model.parameters.accuracy,
            confusion=model.parameters.confusion,
            balancing_weights=model.balancing_weights,
            surcharges=self.surcharges,
            prices=self.prices,
            expert_price=self.view.expert_price,
            audit_rate=audit.rate,
            expert_answer_rate=self._expert_answer_rate,
            error_prices=error_prices,
            usual_error_price=self.error_price,
            depth=settings.search_depth,
            nodes=settings.search_nodes,
            min_branch_risk=settings.min_branch_risk,
            unsupported_risk=settings.unsupported_risk,
            third_class_odds=settings.third_class_odds,
            price_offset=settings.price_offset,
        )
        chunks = (slice(start, start + _AT_ONCE) for start in range(0, len(tasks) + 1, _AT_ONCE))
        parts = [self._routes(tasks[part], sizes[part], audit.exposures(tasks[part]), inputs) for part in chunks]
        return Routes._make(map(np.concatenate, zip(*parts, strict=True)))

    def _routes(self, tasks: Ints, sizes: Ints, exposures: Floats, inputs: SearchInputs) -> Routes:
        model = self.model
        answers, unanswered = model.index.answers(tasks), model.index.votes[tasks] == 0
        posterior, agreement = model.posterior(answers), answers.agreement
        eligible = EligibleWorkers.of(self.view, tasks, answers, self._shortlist)
        chances, supports, text = model.expert_chances(posterior), model.supported(answers, posterior), NO_TEXT
        if self.text:
            chances, text = text_evidence.combined(self.text, model, tasks, chances)
            supports |= text.supported[:, None] == np.arange(model.index.slots)
            posterior *= text.states
        best = chances.argmax(1)
        supported = supports[np.arange(len(tasks)), best]

        first = unanswered[eligible.owners] & (not self.text)  # the content says which classes to follow
        expected, actions = look_ahead(posterior, agreement, exposures, *eligible.where(~first), inputs, text)
        rows, columns = np.nonzero((actions == RELEASE) & ~supported[:, None])  # the look-ahead's own test is rough
        actions[rows, columns], expected[rows, :, columns] = LEAVE, 0
        expected[rows, COST, columns], expected[rows, LEFT, columns] = inputs.expert_price, 1

        if first.any():
            starters = eligible.where(first).undominated(self.prices, self.accuracies)
            owners = starters.owners
            asked = self._first_answers(tasks[owners], sizes[owners], exposures[owners], starters.workers, inputs)
            for column in range(len(inputs.error_prices)):
                better = np.flatnonzero(asked[:, COST, column] < expected[owners, COST, column])
                better = better[np.argsort(-asked[better, COST, column])]  # the cheapest is written last
                expected[owners[better], :, column] = asked[better, :, column]
                actions[owners[better], column] = starters.workers[better]
        risk = 1 - chances[np.arange(len(tasks)), best] * self._expert_answer_rate
        return Routes(expected, actions, best, risk, supported, agreement, exposures, unanswered)

    def _first_answers(
        self, tasks: Ints, sizes: Ints, exposures: Floats, workers: Ints, inputs: SearchInputs
    ) -> Floats:
        """What is expected if each worker is the first to be asked about their task.

        The look-ahead follows only the likeliest classes, and a task with no answer has none. So it starts after each
        possible first answer: all of them for a large group of tasks, and a few for a small one.
        """
        prior, accuracy, confusion, _ = self.model.parameters
        slots = prior.shape[1]
        tries = sizes.clip(2, slots)
        first, pair = tries.cumsum() - tries, np.repeat(np.arange(len(tasks)), tries)
        said = ((np.arange(len(pair)) - first[pair]) * slots // tries[pair] + tasks[pair]) % slots
        answers = TaskAnswers(np.arange(len(pair) + 1), workers[pair], said.astype(np.int8), np.zeros_like(said, "i1"))
        others = EligibleWorkers.of(self.view, tasks[pair], answers, self._shortlist)
        expected, _ = look_ahead(
            self.model.posterior(answers), answers.agreement, exposures[pair], *others, inputs, NO_TEXT
        )

        right = (prior * accuracy).sum(1)
        chances = (right + np.einsum("wla,wa->wl", confusion, prior.sum(0) - right))[answers.worker, said]
        expected = np.add.reduceat(expected * (chances / np.bincount(pair, chances)[pair])[:, None, None], first)
        expected[:, COST] += self.prices[workers, None]
        return expected
