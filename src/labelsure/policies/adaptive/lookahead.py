"""What to do with one task: release it, leave it to the expert, or buy another answer.

One number, the price of an expected error, decides. A task whose best label has risk r costs
`min(expert, audit rate * expert + error price * r)` to finish. An answer is bought if that lowers the expected cost,
looking several answers ahead, since one alone often cannot change the label. Many error prices share one tree.

A label cannot be released at any price if only the class prior favours it, and the task's answers and content do not.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.compiled import compiled
from labelsure.models.answer_index import AGREED, DISPUTED

RELEASE, LEAVE = -2, -1  # actions, besides a worker's code
_BUY = 0
# What is expected of a route: its cost, its wrong releases, its tasks for the expert, and the surcharges in its cost.
COST, ERRORS, LEFT, SURCHARGES = range(4)

_CLASSES = 4  # that a task's further answers may name


class SearchInputs(NamedTuple):
    accuracy: Floats  # as in the model's parameters
    confusion: Floats
    balancing_weights: Floats
    surcharges: Floats  # [agreement, label]: added to the price of an error in such a release
    prices: Floats
    expert_price: float
    audit_rate: float
    expert_answer_rate: float  # the chance that the expert gives a label; a skip is a strike too
    error_prices: Floats  # rising
    usual_error_price: float  # to put the workers in order
    depth: int  # this and the rest are explained in `RouterSettings`
    nodes: int
    min_branch_risk: float
    unsupported_risk: float
    third_class_odds: float
    price_offset: float


class TextEvidence(NamedTuple):
    """What each task's content says of the expert's label. The arrays have no rows if there is no content."""

    labels: Floats  # [task, class]: the factor on the chance of each label
    states: Floats  # [task, difficulty, class]: the mean of those factors in each state, which the posterior includes
    supported: Ints  # [task]: a class that the content speaks for, or -1


NO_TEXT = TextEvidence(np.empty((0, 0)), np.empty((0, 0, 0)), np.empty(0, np.int64))


class _Search(NamedTuple):
    """Space for one task's search, used again for the next. A *state* is a difficulty and one of the kept classes."""

    classes: Ints  # the likeliest, in order; with many classes, the last stands for all the rest
    balancing: Floats  # [state]
    likelihood: Floats  # [place among the task's workers, answer, state]
    expert_likelihood: Floats  # [answer, state], padded with zeros to _CLASSES answers
    mass: Floats  # [class]
    merit: Floats  # [order, place]
    orders: Ints  # [order, position]: places

    # The tree of possible answers. Children come after their parents.
    posterior: Floats  # [node, state]
    reached: Floats  # the chance of getting to the node
    risk: Floats
    surcharge: Floats  # on the best label; infinite if that cannot be released
    agreement: Ints
    depth: Ints
    branches: Ints  # one for each likely class, and a last that stands for any other answer
    children: Ints  # those of node n are the nodes from `children[n]` up to `children[n + 1]`
    price: Floats  # of the next answer; infinite if none is worth buying
    value: Floats  # [node, expectation, error price]: of the best route from there, times the chance of getting there


@compiled
def look_ahead(
    posterior: Floats,
    agreement: Ints,
    exposures: Floats,
    starts: Ints,
    eligible: Ints,
    inputs: SearchInputs,
    text: TextEvidence,
) -> tuple[Floats, Ints]:
    """Plan each task, given its posterior, agreement, exposure and workers, `eligible[starts[i]:starts[i + 1]]`.

    Returns [task, expectation, error price], and the first action as [task, error price].
    """
    tasks, difficulties, classes = posterior.shape
    columns, nodes, kept = len(inputs.error_prices), inputs.nodes, min(classes, _CLASSES + 1)
    width, most_workers = difficulties * kept, 0
    for i in range(tasks):
        most_workers = max(most_workers, starts[i + 1] - starts[i])
    search = _Search(
        classes=np.empty(kept, np.int64),
        balancing=np.empty(width),
        likelihood=np.empty((most_workers, min(classes, _CLASSES), width)),
        expert_likelihood=np.zeros((_CLASSES, width)),
        mass=np.empty(classes),
        merit=np.empty((3, most_workers)),
        orders=np.empty((3, min(most_workers, inputs.depth)), np.int64),
        posterior=np.empty((nodes, width)),
        reached=np.ones(nodes),
        risk=np.empty(nodes),
        surcharge=np.empty(nodes),
        agreement=np.empty(nodes, np.int64),
        depth=np.zeros(nodes, np.int64),
        branches=np.empty(nodes, np.int64),
        children=np.empty(nodes + 1, np.int64),
        price=np.empty(nodes),
        value=np.empty((nodes, 4, columns)),
    )
    expected, actions = np.empty((tasks, 4, columns)), np.empty((tasks, columns), np.int32)
    chosen = np.empty(columns, np.int64)
    for i in range(tasks):
        workers = eligible[starts[i] : starts[i + 1]]
        _start(search, posterior[i], workers, inputs)
        search.agreement[0], supported = agreement[i], -1
        if len(text.supported):
            _condition_on_text(search, text.labels[i], text.states[i])
            supported = text.supported[i]
        for q in range(_order_workers(search, workers, exposures[i], inputs)):
            size = _grow(search, q, workers, exposures[i], supported, inputs)
            _solve(search, size, exposures[i], inputs, chosen)
            for column in range(columns):
                if q == 0 or search.value[0, COST, column] < expected[i, COST, column]:
                    actions[i, column] = workers[search.orders[q, 0]] if chosen[column] == _BUY else chosen[column]
                    for kind in range(4):
                        expected[i, kind, column] = search.value[0, kind, column]
    return expected, actions


@compiled
def _start(search: _Search, posterior: Floats, workers: Ints, inputs: SearchInputs) -> None:
    """Keep the likeliest classes, let one more stand for the rest, and set up the root for those states."""
    difficulties, classes = posterior.shape
    top, root, balancing = search.classes, search.posterior[0], search.balancing
    kept, mass, previous = len(top), search.mass, 0.0
    for a in range(classes):
        mass[a] = 0
    for d in range(difficulties):
        for a in range(classes):
            mass[a] += posterior[d, a]
    search.branches[0] = min(classes, 3)
    for k in range(kept):
        best = 0
        for a in range(classes):
            best = a if mass[a] > mass[best] else best
        search.branches[0] += k == 3 and previous > inputs.third_class_odds * mass[best]
        top[k], previous, mass[best] = best, mass[best], -1

    for d in range(difficulties):
        for k in range(kept):
            root[d * kept + k], balancing[d * kept + k] = posterior[d, top[k]], inputs.balancing_weights[d, top[k]]
        last = d * kept + kept - 1
        total, balanced = root[last], root[last] * balancing[last]
        for a in range(classes):
            total += posterior[d, a] * (mass[a] >= 0)
            balanced += posterior[d, a] * (mass[a] >= 0) * inputs.balancing_weights[d, a]
        root[last], balancing[last] = total, balanced / (total + 1e-300)

    for place in range(len(workers) + 1):
        worker = np.uint64(workers[place] if place < len(workers) else len(inputs.accuracy) - 1)
        likelihood = search.likelihood[place] if place < len(workers) else search.expert_likelihood
        for said in range(search.likelihood.shape[1]):
            for k in range(kept):
                true = np.uint64(top[k])  # unsigned, which spares Numba's test for a negative index
                confusion = inputs.confusion[worker, np.uint64(top[said]), true]
                for d in range(difficulties):
                    accuracy = inputs.accuracy[worker, d, true]
                    likelihood[said, np.uint64(d * kept + k)] = accuracy if said == k else (1 - accuracy) * confusion


@compiled
def _condition_on_text(search: _Search, labels: Floats, states: Floats) -> None:
    """Make the expert's likelihood conditional on the task's content."""
    top, expert = search.classes, search.expert_likelihood
    for said in range(search.likelihood.shape[1]):
        for d in range(len(states)):
            for k in range(len(top)):
                expert[said, d * len(top) + k] *= labels[top[said]] / states[d, top[k]]


@compiled
def _order_workers(search: _Search, workers: Ints, exposure: float, inputs: SearchInputs) -> int:
    """Find the different orders in which the task's workers are tried, and return how many there are.

    They are: by gain for the price; by gain less the price; and the first of the one, followed by the other.
    """
    count, merit, orders = len(workers), search.merit, search.orders
    for place in range(count):
        gain, price = _gain(search, place) if count > 1 else 1.0, inputs.prices[workers[place]] / inputs.expert_price
        profit = gain * exposure * inputs.usual_error_price / inputs.expert_price - price
        merit[0, place] = gain / (price + 1e-9)
        # By profit where there is any, and otherwise by gain for the price.
        merit[1, place] = merit[2, place] = 1e6 * max(profit, 0.0) + gain / (price + inputs.price_offset)

    kept, length = 0, min(count, inputs.depth)
    for kind in range(3 if count else 1):
        if kind == 2:
            merit[2, orders[0, 0]] = np.inf
        for position in range(length):
            best = 0
            for place in range(count):
                best = place if merit[kind, place] > merit[kind, best] else best
            orders[kept, position], merit[kind, best] = best, -1
        new = True
        for other in range(kept):
            differs = False
            for position in range(length):
                differs |= orders[other, position] != orders[kept, position]
            new &= differs
        kept += new
    return kept


@compiled
def _gain(search: _Search, place: int) -> float:
    """By how much this worker's answer is expected to lower the Brier score of the expert's label."""
    root, expert, answers = search.posterior[0], search.expert_likelihood, search.branches[0]
    gain, rest = 0.0, 1.0
    for said in range(answers):
        chance = before = first = second = third = fourth = 0.0
        for s in range(len(root)):  # separate sums in one loop are quicker than a loop for each
            joint = root[s] * search.likelihood[place, said, s]
            chance, before = chance + joint, before + root[s] * expert[said, s]
            first, second = first + joint * expert[0, s], second + joint * expert[1, s]
            third, fourth = third + joint * expert[2, s], fourth + joint * expert[3, s]
        squares = first * first + second * second + third * third + fourth * fourth * (answers > 3)
        gain += (chance if said < answers - 1 else rest) * squares / (chance * chance) - before * before
        rest -= chance
    return max(gain, 1e-12)


@compiled
def _grow(search: _Search, order: int, workers: Ints, exposure: float, by_text: int, inputs: SearchInputs) -> int:
    """Branch on the answers of the workers in this order, and return the number of nodes."""
    top, balancing, likelihood, expert = search.classes, search.balancing, search.likelihood, search.expert_likelihood
    posterior, reached, depth, branches = search.posterior, search.reached, search.depth, search.branches
    risks, surcharges, agreement = search.risk, search.surcharge, search.agreement
    places, length = search.orders[order], min(len(workers), inputs.depth)
    answers, width = likelihood.shape[1:]
    size, node = 1, 0
    while node < size:
        first = second = third = fourth = total = own = 0.0
        for s in range(width):
            chance = posterior[node, s]
            first, second = first + chance * expert[0, s], second + chance * expert[1, s]
            third, fourth = third + chance * expert[2, s], fourth + chance * expert[3, s]
            total += chance * balancing[s]
        right = max(first, second, third, fourth)
        best = 0 if first == right else 1 if second == right else 2 if third == right else 3 if fourth == right else 0
        for s in range(best, width, len(top)):
            own += posterior[node, s] * balancing[s]
        supported = own * inputs.balancing_weights.shape[1] > total or top[best] == by_text
        risks[node] = risk = 1 - right * inputs.expert_answer_rate
        surcharges[node] = surcharge = inputs.surcharges[agreement[node], top[best]] if supported else np.inf

        price = inputs.prices[workers[places[depth[node]]]] if depth[node] < length else np.inf
        worth = price < min(inputs.expert_price, (inputs.error_prices[-1] + surcharge) * risk * exposure)
        stake = risk if supported else max(risk, inputs.unsupported_risk)
        worth &= reached[node] * stake > inputs.min_branch_risk * risks[0] and size + answers <= inputs.nodes
        search.price[node], search.children[node], rest = price if worth else np.inf, size, 1.0
        for said in range(branches[node] if worth else 0):
            place, chance, other = np.uint64(places[depth[node]]), 0.0, said == branches[node] - 1
            for s in range(width):
                posterior[size, s] = joint = posterior[node, s] * likelihood[place, said, s]
                chance += joint
            for s in range(width):
                posterior[size, s] /= chance
            reached[size] = reached[node] * (max(rest, 0.0) if other else chance)
            branches[size] = min(branches[node] + other, answers)
            agreement[size] = max(agreement[node], AGREED if said == best else DISPUTED)
            depth[size], rest, size = depth[node] + 1, rest - chance, size + 1
        node += 1
    search.children[size] = size
    return size


@compiled
def _solve(search: _Search, size: int, exposure: float, inputs: SearchInputs, actions: Ints) -> None:
    """Backward induction. The root is solved last, so `actions` ends with the root's, for each error price."""
    value, audit_cost = search.value, inputs.audit_rate * exposure * inputs.expert_price
    for step in range(size):
        node = np.uint64(size - 1 - step)
        reached, risk, price = search.reached[node], search.risk[node] * exposure, search.price[node]
        surcharge, expert_cost = reached * risk * search.surcharge[node], reached * inputs.expert_price
        first, end = search.children[node], search.children[size - step]
        for column in range(len(actions)):
            cost = reached * (audit_cost + inputs.error_prices[column] * risk) + surcharge
            best, action = (cost, reached * risk, 0.0, surcharge), RELEASE
            if not cost <= expert_cost:  # also if it is NaN, for a node that is never reached
                best, action = (expert_cost, 0.0, reached, 0.0), LEAVE
            if price < np.inf:
                cost, errors, left, extra = reached * price, 0.0, 0.0, 0.0
                for back in range(end - first):
                    child = np.uint64(end - 1 - back)
                    cost, errors = cost + value[child, COST, column], errors + value[child, ERRORS, column]
                    left, extra = left + value[child, LEFT, column], extra + value[child, SURCHARGES, column]
                if cost < best[COST] * (1 - 1e-9):
                    best, action = (cost, errors, left, extra), _BUY
            actions[column] = action
            for kind in range(4):
                value[node, kind, column] = best[kind]
