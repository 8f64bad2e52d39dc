"""Whom open requests are passed to."""

import numpy as np
import pytest

from labelsure.codes import EXPERT, OPEN, SKIPPED, WITHDRAWN, Purpose
from labelsure.policies.passing import MOST_AT_ONCE, ON_SCREEN, OpenRound, Skill, backlogs, pass_on
from labelsure.policies.view import AnswerLog

UNKNOWN = Skill(np.empty(0), np.empty(0))


def requests(workers, labels=OPEN, price=5, purposes=Purpose.ROUTING, number=1):
    columns = np.broadcast_arrays(np.arange(len(workers)), workers, labels, np.nan, price, purposes, number)
    return AnswerLog._make(map(np.copy, columns))


def open_round(rows, prices, can_take=lambda tasks, workers: tasks >= 0):
    queues = {worker: np.flatnonzero((rows.worker == worker) & (rows.label == OPEN)) for worker in range(len(prices))}
    return OpenRound(1, rows, np.array(prices), can_take), queues


def moves(rows, prices, takers, skill=UNKNOWN, **options):
    ids, workers = pass_on(*open_round(rows, prices, **options), takers, skill)
    assert len(set(ids)) == len(ids)
    return {taker: ids[workers == taker].tolist() for taker in set(workers.tolist())}


def test_the_end_of_the_longest_queue_is_passed_on():
    assert moves(requests([0] * 6 + [1] * 10), [5, 5, 5], [2]) == {2: [12, 13, 14, 15]}


def test_takers_get_different_requests_and_only_so_many():
    passed = moves(requests([0] * 200), [5, 5, 5], [1, 2])
    assert passed == {1: list(range(200 - MOST_AT_ONCE, 200)), 2: list(range(200 - 2 * MOST_AT_ONCE, 180))}


def test_what_may_be_on_the_screen_stays():
    assert moves(requests([0] * (ON_SCREEN + 1)), [5, 5], [1]) == {}
    passed = moves(requests([0] * 12), [5] * 9, range(1, 9))
    assert min(map(min, passed.values())) == ON_SCREEN


@pytest.mark.parametrize("purpose", [Purpose.PILOT, Purpose.LEARNING])
def test_what_was_asked_to_learn_about_a_worker_stays(purpose):
    assert backlogs(*open_round(requests([0] * 10, purposes=purpose), [5, 5])) == {}


def test_no_request_comes_to_cost_more():
    assert moves(requests([0] * 10), [5, 6, 4], [1, 2]).keys() == {2}
    made_before_a_rise = requests([0] * 10, price=[5] * 8 + [3] * 2)
    assert moves(made_before_a_rise, [5, 4], [1]) == {1: [6, 7]}


def test_a_taker_gets_only_tasks_that_they_can_take():
    assert moves(requests([0] * 10), [5, 5], [1], can_take=lambda tasks, workers: tasks % 2 == 0) == {1: [6, 8]}


@pytest.mark.parametrize(
    ("earlier", "passed"), [({"labels": 0}, 0), ({"labels": WITHDRAWN}, 4), ({"labels": 0, "number": 0}, 4)]
)
def test_nobody_gets_much_more_than_an_even_share_of_the_round(earlier, passed):
    rows = AnswerLog._make(map(np.concatenate, zip(requests([0] * 10), requests([1] * 40, **earlier), strict=True)))
    assert len(moves(rows, [5, 5], [1]).get(1, [])) == passed


def test_one_who_is_known_to_be_worse_gets_nothing_but_a_newcomer_does():
    answers = requests([0, 1] * 100 + [2] + [EXPERT] * 5, labels=0)
    skill = Skill.of(np.array([0.9, 0.6, 0.6]), answers)
    assert moves(requests([0] * 100), [5] * 4, [1, 2, 3], skill).keys() == {2, 3}


def test_a_skip_counts_as_wrong_and_an_unknown_accuracy_as_the_mean():
    skill = Skill.of(np.array([0.9, 0.7, np.nan]), requests([0, 0, 1], labels=[SKIPPED, 1, 1]))
    assert skill.likely == pytest.approx([0.45, 0.7, 0.8])
    assert Skill.of(np.array([np.nan]), requests([0], labels=1)).likely == [1]
