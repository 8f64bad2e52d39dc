"""What to do with one task: release it, leave it to the expert, or buy another answer.

One number, the price of an expected error, decides. A task whose best label has risk r costs
`min(expert, audit rate * expert + error price * r)` to finish. An answer is bought if that lowers the expected cost,
looking several answers ahead, since one alone often cannot change the label. Many error prices share one tree.

A label cannot be released at any price if only the class prior favours it, and the task's own answers do not.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.compiled import compiled
from labelsure.models.answer_index import AGREED, DISPUTED

RELEASE, LEAVE = -2, -1  # actions, besides a worker's code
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


class _Tree(NamedTuple):
    posterior: Floats  # [node, state]
    reached: Floats  # the chance of getting to the node
    risk: Floats
    surcharge: Floats  # on the best label; infinite if that cannot be released
    agreement: Ints
    depth: Ints
    parent: Ints
    branches: Ints  # one for each likely class, and a last that stands for any other answer
    if_bought: Floats  # [node, expectation, error price]: of buying another answer there


@compiled
def look_ahead(
    posterior: Floats, agreement: Ints, exposures: Floats, starts: Ints, eligible: Ints, inputs: SearchInputs
) -> tuple[Floats, Ints]:
    """Plan each task, given its posterior, agreement, exposure and workers, `eligible[starts[i]:starts[i + 1]]`.

    Returns [task, expectation, error price], and the first action as [task, error price].
    """
    columns, width = len(inputs.error_prices), posterior.shape[1] * min(posterior.shape[2], _CLASSES + 1)
    expected, actions = np.empty((len(posterior), 4, columns)), np.empty((len(posterior), columns), np.int32)
    tree = _Tree(
        np.empty((inputs.nodes, width)),
        np.ones(inputs.nodes),
        np.empty(inputs.nodes),
        np.empty(inputs.nodes),
        np.empty(inputs.nodes, np.int64),
        np.zeros(inputs.nodes, np.int64),
        np.empty(inputs.nodes, np.int64),
        np.empty(inputs.nodes, np.int64),
        np.empty((inputs.nodes, 4, columns)),
    )
    balancing = np.empty(width)
    for i in range(len(posterior)):
        workers = eligible[starts[i] : starts[i + 1]]
        likelihood, top, tree.branches[0] = _likeliest_classes(
            posterior[i], workers, inputs, tree.posterior[0], balancing
        )
        tree.agreement[0], exposure = agreement[i], exposures[i]
        orders = _worker_orders(tree.posterior[0], likelihood, tree.branches[0], workers, exposure, inputs)
        for q in range(len(orders)):
            size = _grow(tree, likelihood, top, balancing, orders[q], workers, exposure, inputs)
            for node in range(size - 1, -1, -1):  # backward induction: children come after their parents
                for column in range(columns):
                    reached, risk = tree.reached[node], tree.risk[node] * exposure
                    extra = reached * risk * tree.surcharge[node]
                    cost = (
                        reached
                        * (inputs.audit_rate * exposure * inputs.expert_price + inputs.error_prices[column] * risk)
                        + extra
                    )
                    errors, left, action = reached * risk, 0.0, RELEASE
                    if not cost <= reached * inputs.expert_price:  # also if it is NaN, for a node that is never reached
                        cost, errors, left, extra, action = reached * inputs.expert_price, 0.0, reached, 0.0, LEAVE
                    if tree.if_bought[node, COST, column] < cost * (1 - 1e-9):
                        cost, errors = tree.if_bought[node, COST, column], tree.if_bought[node, ERRORS, column]
                        left, extra = tree.if_bought[node, LEFT, column], tree.if_bought[node, SURCHARGES, column]
                        action = workers[orders[q, 0]]
                    if node:
                        tree.if_bought[tree.parent[node], COST, column] += cost
                        tree.if_bought[tree.parent[node], ERRORS, column] += errors
                        tree.if_bought[tree.parent[node], LEFT, column] += left
                        tree.if_bought[tree.parent[node], SURCHARGES, column] += extra
                    elif q == 0 or cost < expected[i, COST, column]:
                        expected[i, COST, column], expected[i, ERRORS, column] = cost, errors
                        expected[i, LEFT, column], expected[i, SURCHARGES, column], actions[i, column] = (
                            left,
                            extra,
                            action,
                        )
    return expected, actions


@compiled
def _likeliest_classes(
    posterior: Floats, workers: Ints, inputs: SearchInputs, root: Floats, balancing: Floats
) -> tuple[Floats, Ints, int]:
    """Keep the likeliest classes, and let one more stand for the rest.

    Fills `root` and `balancing` for those states. Returns the likelihood as [worker, answer, state] with the expert
    last, the classes, and the root's number of branches.
    """
    difficulties, classes = posterior.shape
    kept, answers, branches = min(classes, _CLASSES + 1), min(classes, _CLASSES), min(classes, 3)
    mass, top, last = np.zeros(classes), np.zeros(kept, np.int64), 0.0
    for d in range(difficulties):
        for a in range(classes):
            mass[a] += posterior[d, a]
    for k in range(kept):
        for a in range(classes):
            top[k] = a if mass[a] > mass[top[k]] else top[k]
        branches += k == 3 and last > inputs.third_class_odds * mass[top[k]]  # the third class gets its own branch
        last, mass[top[k]] = mass[top[k]], -1
    likelihood = np.empty((len(workers) + 1, answers, len(root)))
    for d in range(difficulties):
        for k in range(kept):
            root[d * kept + k], balancing[d * kept + k] = posterior[d, top[k]], inputs.balancing_weights[d, top[k]]
            for c in range(len(likelihood)):
                worker = workers[c] if c < len(workers) else len(inputs.accuracy) - 1
                accuracy = inputs.accuracy[worker, d, top[k]]
                for said in range(answers):
                    confusion = inputs.confusion[worker, top[said], top[k]]
                    likelihood[c, said, d * kept + k] = accuracy if said == k else (1 - accuracy) * confusion
        rest = d * kept + kept - 1
        balanced = root[rest] * balancing[rest]
        for a in range(classes):
            root[rest] += posterior[d, a] * (mass[a] >= 0)
            balanced += posterior[d, a] * (mass[a] >= 0) * inputs.balancing_weights[d, a]
        balancing[rest] = balanced / (root[rest] + 1e-300)
    return likelihood, top, branches


@compiled
def _worker_orders(
    root: Floats, likelihood: Floats, answers: int, workers: Ints, exposure: float, inputs: SearchInputs
) -> Ints:
    """The orders in which workers are tried, without repeats.

    They are: by gain for the price; by gain less the price; and the first of the one, followed by the other.
    """
    count = len(workers)
    merit = np.empty((3, count))
    for c in range(count):
        gain, rest = 0.0, 1.0  # the expected fall in the Brier score of the expert's label
        for said in range(answers):
            chance = before = squares = 0.0
            for s in range(len(root)):
                chance += root[s] * likelihood[c, said, s]
                before += root[s] * likelihood[count, said, s]
            for label in range(answers):
                both = 0.0
                for s in range(len(root)):
                    both += root[s] * likelihood[c, said, s] * likelihood[count, label, s]
                squares += both * both
            gain += (chance if said < answers - 1 else rest) * squares / (chance * chance) - before * before
            rest -= chance
        gain, price = max(gain, 1e-12), inputs.prices[workers[c]] / inputs.expert_price
        profit = gain * exposure * inputs.usual_error_price / inputs.expert_price - price
        merit[0, c] = gain / (price + 1e-9)
        merit[1, c] = merit[2, c] = 1e6 * max(profit, 0.0) + gain / (price + inputs.price_offset)

    orders, kept = np.zeros((3, min(count, inputs.depth)), np.int64), 0
    for kind in range(3):
        if kind == 2 and count:
            merit[2, orders[0, 0]] = np.inf
        for place in range(orders.shape[1]):
            best = 0
            for c in range(count):
                best = c if merit[kind, c] > merit[kind, best] else best
            orders[kept, place], merit[kind, best] = best, -1
        new = True
        for other in range(kept):
            differs = False
            for place in range(orders.shape[1]):
                differs |= orders[other, place] != orders[kept, place]
            new &= differs
        kept += new
    return orders[:kept]


@compiled
def _grow(
    tree: _Tree,
    likelihood: Floats,
    top: Ints,
    balancing: Floats,
    order: Ints,
    workers: Ints,
    exposure: float,
    inputs: SearchInputs,
) -> int:
    """Branch on the answers of the workers in `order`, and return the number of nodes."""
    posterior, reached, risk, surcharge, agreement, depth, parent, branches, if_bought = tree
    answers, width = likelihood.shape[1:]
    size, node = 1, 0
    while node < size:
        right, best = 0.0, 0
        for label in range(answers):
            chance = 0.0
            for s in range(width):
                chance += posterior[node, s] * likelihood[-1, label, s]
            if chance > right:
                right, best = chance, label
        risk[node] = 1 - right * inputs.expert_answer_rate
        own = total = 0.0
        for s in range(width):
            total += posterior[node, s] * balancing[s]
        for s in range(best, width, len(top)):
            own += posterior[node, s] * balancing[s]
        supported = own * inputs.balancing_weights.shape[1] > total
        surcharge[node] = inputs.surcharges[agreement[node], top[best]] if supported else np.inf
        price = inputs.prices[workers[order[depth[node]]]] if depth[node] < len(order) else np.inf
        worth = price < min(inputs.expert_price, (inputs.error_prices[-1] + surcharge[node]) * risk[node] * exposure)
        stake = risk[node] if supported else max(risk[node], inputs.unsupported_risk)
        worth &= reached[node] * stake > inputs.min_branch_risk * risk[0] and size + answers <= inputs.nodes
        for column in range(if_bought.shape[2]):
            if_bought[node, COST, column] = reached[node] * price if worth else np.inf
            if_bought[node, ERRORS, column] = if_bought[node, LEFT, column] = if_bought[node, SURCHARGES, column] = 0.0
        rest = 1.0
        for said in range(branches[node] if worth else 0):
            chance, other = 0.0, said == branches[node] - 1
            for s in range(width):
                posterior[size, s] = posterior[node, s] * likelihood[order[depth[node]], said, s]
                chance += posterior[size, s]
            for s in range(width):
                posterior[size, s] /= chance
            reached[size] = reached[node] * (max(rest, 0.0) if other else chance)
            branches[size] = min(branches[node] + other, answers)
            agreement[size] = max(agreement[node], AGREED if said == best else DISPUTED)
            depth[size], parent[size], rest = depth[node] + 1, node, rest - chance
            size += 1
        node += 1
    return size
