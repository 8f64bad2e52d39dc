"""What to do with one task: release it, leave it to the expert, or buy another answer.

One number, the price of an expected error, decides. A task whose best label has risk r costs
`min(expert, audit rate * expert + error price * r)` to finish. An answer is bought if that lowers the expected cost,
looking several answers ahead, since one alone often cannot change the label. Many error prices share one tree.

A label that the answers speak against, and only the class prior for, cannot be released at any price.
"""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Floats, Ints
from labelsure.compiled import compiled
from labelsure.models.cards import AGREED, DISPUTED

RELEASE, LEAVE = -2, -1  # actions, besides a worker's code
# What is expected of a plan: its cost, its wrong releases, its tasks for the expert, and the surcharges in its cost.
COST, ERRORS, LEFT, SURCHARGES = range(4)

_DEPTH = 5  # answers
_NODES = 400
_CLASSES = 4  # that a task's further answers may name
_NEGLIGIBLE = 0.01  # a branch with less than this share of the task's risk is not followed
_UNSUPPORTED_RISK = 0.1  # the least that a label which cannot be released counts as, in choosing branches to follow


class Terms(NamedTuple):
    hit: Floats  # as in the model's tables
    slip: Floats
    levelling: Floats  # [difficulty, class]: as in the model
    surcharges: Floats  # [agreement, label]: added to the price of an error in such a release
    prices: Floats
    expert_price: float
    audit_rate: float
    expert_answers: float  # the chance that the expert gives a label; a skip is a strike too
    error_prices: Floats  # rising
    usual_error_price: float  # to put the workers in order


class _Tree(NamedTuple):
    states: Floats  # [node, state]
    reached: Floats  # the chance of getting to the node
    risk: Floats
    surcharge: Floats  # on the best label; infinite if that cannot be released
    agreement: Ints
    depth: Ints
    parent: Ints
    branches: Ints  # one for each class in the running, and a last that stands for any other answer
    onward: Floats  # [node, expectation, error price]: of buying another answer there


@compiled
def look_ahead(
    states: Floats, agreement: Ints, exposures: Floats, starts: Ints, candidates: Ints, terms: Terms
) -> tuple[Floats, Ints]:
    """Plan each task, given its states' chances, its answers' agreement and `candidates[starts[i]:starts[i + 1]]`.

    Returns [task, expectation, error price], and the first action as [task, error price].
    """
    lanes, width = len(terms.error_prices), states.shape[1] * min(states.shape[2], _CLASSES + 1)
    expected, actions = np.empty((len(states), 4, lanes)), np.empty((len(states), lanes), np.int32)
    tree = _Tree(
        np.empty((_NODES, width)),
        np.ones(_NODES),
        np.empty(_NODES),
        np.empty(_NODES),
        np.empty(_NODES, np.int64),
        np.zeros(_NODES, np.int64),
        np.empty(_NODES, np.int64),
        np.empty(_NODES, np.int64),
        np.empty((_NODES, 4, lanes)),
    )
    levelling = np.empty(width)
    for i in range(len(states)):
        workers = candidates[starts[i] : starts[i + 1]]
        says, top, tree.branches[0] = _focus(states[i], workers, terms, tree.states[0], levelling)
        tree.agreement[0], exposure = agreement[i], exposures[i]
        queues = _queues(tree.states[0], says, tree.branches[0], workers, exposure, terms)
        for q in range(len(queues)):
            size = _grow(tree, says, top, levelling, queues[q], workers, exposure, terms)
            for node in range(size - 1, -1, -1):
                for lane in range(lanes):
                    reached, risk = tree.reached[node], tree.risk[node] * exposure
                    extra = reached * risk * tree.surcharge[node]
                    cost = (
                        reached * (terms.audit_rate * exposure * terms.expert_price + terms.error_prices[lane] * risk)
                        + extra
                    )
                    errors, left, action = reached * risk, 0.0, RELEASE
                    if not cost <= reached * terms.expert_price:  # also if it is NaN, for a node that is never reached
                        cost, errors, left, extra, action = reached * terms.expert_price, 0.0, reached, 0.0, LEAVE
                    if tree.onward[node, COST, lane] < cost * (1 - 1e-9):
                        cost, errors = tree.onward[node, COST, lane], tree.onward[node, ERRORS, lane]
                        left, extra = tree.onward[node, LEFT, lane], tree.onward[node, SURCHARGES, lane]
                        action = workers[queues[q, 0]]
                    if node:
                        tree.onward[tree.parent[node], COST, lane] += cost
                        tree.onward[tree.parent[node], ERRORS, lane] += errors
                        tree.onward[tree.parent[node], LEFT, lane] += left
                        tree.onward[tree.parent[node], SURCHARGES, lane] += extra
                    elif q == 0 or cost < expected[i, COST, lane]:
                        expected[i, COST, lane], expected[i, ERRORS, lane] = cost, errors
                        expected[i, LEFT, lane], expected[i, SURCHARGES, lane], actions[i, lane] = left, extra, action
    return expected, actions


@compiled
def _focus(states: Floats, workers: Ints, terms: Terms, root: Floats, levelling: Floats) -> tuple[Floats, Ints, int]:
    """Keep the likeliest classes, and let one more stand for the rest.

    Fills `root` and `levelling` for those states. Returns [worker, answer, state] with the expert last, the classes,
    and the root's number of branches.
    """
    difficulties, classes = states.shape
    kept, answers, branches = min(classes, _CLASSES + 1), min(classes, _CLASSES), min(classes, 3)
    mass, top, last = np.zeros(classes), np.zeros(kept, np.int64), 0.0
    for d in range(difficulties):
        for a in range(classes):
            mass[a] += states[d, a]
    for k in range(kept):
        for a in range(classes):
            top[k] = a if mass[a] > mass[top[k]] else top[k]
        branches += k == 3 and last > 3 * mass[top[k]]  # the third class is in the running too
        last, mass[top[k]] = mass[top[k]], -1
    says = np.empty((len(workers) + 1, answers, len(root)))
    for d in range(difficulties):
        for k in range(kept):
            root[d * kept + k], levelling[d * kept + k] = states[d, top[k]], terms.levelling[d, top[k]]
            for c in range(len(says)):
                worker = workers[c] if c < len(workers) else len(terms.hit) - 1
                hit = terms.hit[worker, d, top[k]]
                for said in range(answers):
                    slip = terms.slip[worker, top[said], top[k]]
                    says[c, said, d * kept + k] = hit if said == k else (1 - hit) * slip
        rest = d * kept + kept - 1
        levelled = root[rest] * levelling[rest]
        for a in range(classes):
            root[rest] += states[d, a] * (mass[a] >= 0)
            levelled += states[d, a] * (mass[a] >= 0) * terms.levelling[d, a]
        levelling[rest] = levelled / (root[rest] + 1e-300)
    return says, top, branches


@compiled
def _queues(root: Floats, says: Floats, answers: int, workers: Ints, exposure: float, terms: Terms) -> Ints:
    """The orders worth trying: best value first, most useful first, and the best value before the most useful."""
    count = len(workers)
    merit = np.empty((3, count))
    for c in range(count):
        gain, rest = 0.0, 1.0  # the expected fall in the Brier score of the expert's label
        for said in range(answers):
            chance = before = squares = 0.0
            for s in range(len(root)):
                chance += root[s] * says[c, said, s]
                before += root[s] * says[count, said, s]
            for verdict in range(answers):
                both = 0.0
                for s in range(len(root)):
                    both += root[s] * says[c, said, s] * says[count, verdict, s]
                squares += both * both
            gain += (chance if said < answers - 1 else rest) * squares / (chance * chance) - before * before
            rest -= chance
        gain, price = max(gain, 1e-12), terms.prices[workers[c]] / terms.expert_price
        profit = gain * exposure * terms.usual_error_price / terms.expert_price - price
        merit[0, c] = gain / (price + 1e-9)
        merit[1, c] = merit[2, c] = 1e6 * max(profit, 0.0) + gain / (price + 0.02)

    queues, kept = np.zeros((3, min(count, _DEPTH)), np.int64), 0
    for kind in range(3):
        if kind == 2 and count:
            merit[2, queues[0, 0]] = np.inf
        for place in range(queues.shape[1]):
            best = 0
            for c in range(count):
                best = c if merit[kind, c] > merit[kind, best] else best
            queues[kept, place], merit[kind, best] = best, -1
        new = True
        for other in range(kept):
            differs = False
            for place in range(queues.shape[1]):
                differs |= queues[other, place] != queues[kept, place]
            new &= differs
        kept += new
    return queues[:kept]


@compiled
def _grow(
    tree: _Tree, says: Floats, top: Ints, levelling: Floats, queue: Ints, workers: Ints, exposure: float, terms: Terms
) -> int:
    """Branch on the answers of the workers in `queue`, and return the number of nodes."""
    states, reached, risk, surcharge, agreement, depth, parent, branches, onward = tree
    answers, width = says.shape[1:]
    size, node = 1, 0
    while node < size:
        right, best = 0.0, 0
        for verdict in range(answers):
            chance = 0.0
            for s in range(width):
                chance += states[node, s] * says[-1, verdict, s]
            if chance > right:
                right, best = chance, verdict
        risk[node] = 1 - right * terms.expert_answers
        own = total = 0.0
        for s in range(width):
            total += states[node, s] * levelling[s]
        for s in range(best, width, len(top)):
            own += states[node, s] * levelling[s]
        supported = own * terms.levelling.shape[1] > total
        surcharge[node] = terms.surcharges[agreement[node], top[best]] if supported else np.inf
        price = terms.prices[workers[queue[depth[node]]]] if depth[node] < len(queue) else np.inf
        worth = price < min(terms.expert_price, (terms.error_prices[-1] + surcharge[node]) * risk[node] * exposure)
        stake = risk[node] if supported else max(risk[node], _UNSUPPORTED_RISK)
        worth &= reached[node] * stake > _NEGLIGIBLE * risk[0] and size + answers <= _NODES
        for lane in range(onward.shape[2]):
            onward[node, COST, lane] = reached[node] * price if worth else np.inf
            onward[node, ERRORS, lane] = onward[node, LEFT, lane] = onward[node, SURCHARGES, lane] = 0.0
        rest = 1.0
        for said in range(branches[node] if worth else 0):
            chance, other = 0.0, said == branches[node] - 1
            for s in range(width):
                states[size, s] = states[node, s] * says[queue[depth[node]], said, s]
                chance += states[size, s]
            for s in range(width):
                states[size, s] /= chance
            reached[size] = reached[node] * (max(rest, 0.0) if other else chance)
            branches[size] = min(branches[node] + other, answers)
            agreement[size] = max(agreement[node], AGREED if said == best else DISPUTED)
            depth[size], parent[size], rest = depth[node] + 1, node, rest - chance
            size += 1
        node += 1
    return size
