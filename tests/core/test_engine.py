"""Whatever a policy and the callers do, and in whatever order, the engine keeps its rules."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from labelsure import InputError
from labelsure.assurance.audit import coins
from labelsure.codes import EXPERT, OPEN, SKIPPED, UNASKED, WITHDRAWN, Presence, Purpose
from labelsure.engine import Engine, Job, Outcome, State, events, new_secret
from labelsure.job.target import Target
from labelsure.policies import Ask, Decision, Looks, Policy, Release

TASKS, WORKERS, EXPERT_PRICE = 40, 4, 10
JOB = Job(TASKS, 2, Target(0.2, 0.8))


class Erratic(Policy):
    """Asks and releases at random. It knows the truth, so that some runs end with strikes to spare and some do not."""

    name = "erratic"

    def __init__(self, truth, slips):
        self.truth, self.slips = truth, slips

    def decide(self, view):
        rng = np.random.default_rng([view.seed, view.round, view.released])
        tasks = rng.permutation(np.flatnonzero(view.undecided))
        released, checked = np.split(tasks, np.cumsum(rng.integers([8, 2])))[:2]
        wanted = (rng.random((TASKS, WORKERS)) < 0.05) & view.available
        given = (view.answers.worker != EXPERT) & (view.answers.label != WITHDRAWN)
        wanted[view.answers.task[given], view.answers.worker[given]] = False
        labels = self.truth[released] ^ (rng.random(len(released)) < self.slips)
        asks = [Ask(*np.nonzero(wanted), Purpose.ROUTING), Ask.expert(checked, Purpose.PILOT)]
        looks = Looks((1, 2, 4), (1, 1, 1)) if rng.random() < 0.5 else rng.integers(1, 4)
        later = (
            view.plan.later if view.plan and rng.random() < (0.1 if view.standing.void_from is None else 0.8) else ()
        )
        return Decision(asks, Release(released, labels, looks), look=rng.choice(later) if later else None)


class World:
    """An engine, its journal, and callers who do anything."""

    def __init__(self, seed):
        self.rng, self.secret, self.journal = np.random.default_rng(seed), new_secret(seed), []
        self.truth, self.slips = self.rng.integers(2, size=TASKS), self.rng.choice([0, 0.2, 0.6])
        self.verdicts = np.where(self.rng.random(TASKS) < 0.03, SKIPPED, self.truth)
        self.engine = self.rebuilt(budget=None)
        for price in range(WORKERS):
            self.engine.join(price)

    @property
    def rows(self):
        return self.engine.state.requests.rows

    def rebuilt(self, budget):
        state = State(JOB, EXPERT_PRICE, self.secret)
        for event in self.journal:
            state.apply(event)
        return Engine(state, Erratic(self.truth, self.slips), budget=budget, journal=self.journal.append)

    def some(self, most, among=True):
        ids = np.flatnonzero(np.broadcast_to(among, len(self.rows.task)))
        return self.rng.choice(ids, self.rng.integers(1, most + 1)) if len(ids) else ids

    def labels(self, tasks, workers):
        return np.where(workers == EXPERT, self.verdicts[tasks], self.rng.integers(SKIPPED, 2, len(tasks)))

    def answer(self, ids, costs=None):
        self.engine.tell(ids, self.labels(self.rows.task[ids], self.rows.worker[ids]), costs=costs)

    def ask(self):
        self.engine.ask()

    def tell_all(self):
        self.answer(self.engine.state.requests.open())

    def tell_some(self):
        ids = self.some(12, self.rows.round == self.engine.state.round)
        self.answer(ids, self.rng.integers(self.rows.price[ids] + 1))

    def tell_late(self):
        self.answer(self.engine.reopen(self.some(6)))

    def correct(self):
        ids = np.unique(self.some(2, self.rows.worker != EXPERT))
        self.engine.correct(ids, self.rng.integers(SKIPPED, 2, len(ids)))

    def charge(self):
        ids = np.unique(self.some(3, self.rows.label == OPEN))
        costs = self.rng.integers(self.rows.price[ids] + 1)
        self.engine.reprice(ids, self.rows.price[ids] - costs)
        self.engine.charge(ids, costs)

    def hold(self):
        tasks, workers = self.rng.integers(TASKS, size=3), self.rng.integers(EXPERT, WORKERS, size=3)
        self.engine.hold(tasks, workers, self.labels(tasks, workers), np.full(3, np.nan))

    def withdraw(self):
        self.engine.withdraw(self.some(6, self.rows.round == self.engine.state.round))

    def reassign(self):
        ids = self.some(2, self.rows.round == self.engine.state.round)
        workers = self.rng.integers(EXPERT, WORKERS, size=len(ids))
        hired = workers != EXPERT
        free = self.engine.state.requests.fresh(self.rows.task[ids], workers)
        if free.all() and self.engine.state.pool.available[workers[hired]].all() and len(set(workers)) == len(ids):
            self.engine.reassign(ids, workers)

    def move(self):
        self.engine.move(self.rng.integers(WORKERS), self.rng.choice([Presence.HERE, Presence.AWAY]))

    def set_price(self):
        self.engine.set_price(self.rng.integers(EXPERT, WORKERS), int(self.rng.integers(12)))

    def set_budget(self):
        self.engine.budget = max(0, self.engine.state.spent + int(self.rng.integers(-10, 120)))

    def restart(self):
        before, self.engine = self.engine.state, self.rebuilt(self.engine.budget)
        np.testing.assert_equal(summary(self.engine.state), summary(before))


def summary(state):
    plain = {name: value for name, value in vars(state).items() if name not in ("pool", "requests")}
    return plain, list(state.requests.rows), state.pool.prices, state.pool.presence


def committed(state):
    return state.spent + state.reserved


def check_books(world):
    state, rows = world.engine.state, world.rows
    assert state.spent == rows.price[rows.label >= SKIPPED].sum() + state.failed_calls.price.sum()
    assert state.spent == sum(Outcome.of(world.engine).bill.values())
    assert (state.open, state.reserved) == ((rows.label == OPEN).sum(), rows.price[rows.label == OPEN].sum())
    assert (rows.price >= 0).all()
    pairs = np.stack([rows.task, rows.worker])[:, rows.label != WITHDRAWN]
    assert np.unique(pairs, axis=1).shape == pairs.shape, "a pair is paid for at most once"


def check_promise(world, outcome):
    """Walk through the journal's releases one at a time, as the proof does."""
    releases = [event for event in world.journal if isinstance(event, events.Released)]
    plans = [event for event in world.journal if isinstance(event, events.Planned)]
    assert bool(plans) == bool(releases)
    taken = max((event.look for event in world.journal if isinstance(event, events.Looked)), default=0)
    rows, expected = world.rows, np.full(TASKS, UNASKED)
    by_expert = (rows.worker == EXPERT) & (rows.label >= SKIPPED)
    expected[rows.task[by_expert]] = rows.label[by_expert]
    pairs = [pair for event in releases for pair in zip(event.tasks, event.labels, strict=True)]
    verdicts = expected.copy()
    for look in plans[: taken + 1]:
        strikes = 0
        for (task, label), heads in zip(pairs, coins(world.secret, 0, len(pairs), look.rate), strict=True):
            if heads:
                strikes += verdicts[task] != label
                if verdicts[task] == UNASKED or strikes == look.strikes:
                    break
            elif verdicts[task] == UNASKED:
                expected[task] = label
    np.testing.assert_equal(outcome.labels, expected)
    assert outcome.assured == (expected != UNASKED).all()


DEEDS = [World.ask] * 4 + [World.tell_all, World.tell_some] * 2
DEEDS += [World.tell_late, World.hold, World.withdraw, World.reassign, World.reassign]
DEEDS += [World.move, World.set_price, World.set_budget, World.restart, World.correct, World.charge]


@pytest.mark.parametrize("seed", range(40))
def test_no_sequence_of_calls_breaks_a_rule(seed):
    world = World(seed)
    outcome = Outcome.of(world.engine)
    for _ in range(120):
        before, earlier, answers = committed(world.engine.state), outcome, np.array(outcome.answers)
        with suppress(InputError):
            world.rng.choice(DEEDS)(world)
        engine, outcome = world.engine, Outcome.of(world.engine)
        assert engine.budget is None or committed(engine.state) <= max(engine.budget, before)
        changed = (earlier.labels != UNASKED) & (outcome.labels != earlier.labels)
        assert (outcome.labels == world.verdicts)[changed].all(), "a delivered label changes only to the expert's"
        np.testing.assert_equal(np.array(earlier.answers), answers)
        check_books(world)
        check_promise(world, outcome)

    world.engine.budget = None
    for _ in range(TASKS * (WORKERS + 1)):
        world.tell_all()
        if not len(world.engine.ask()):
            break
    world.restart()
    assert world.engine.done
    assert Outcome.of(world.engine).assured
    check_promise(world, Outcome.of(world.engine))


def test_answers_replay_in_any_order():
    """A ledger joins a run of answers into one event."""
    state = State(replace(JOB, audited=False), EXPERT_PRICE, b"")
    state.apply(events.Requested(1, np.arange(4), np.full(4, EXPERT), np.ones(4, int), np.zeros(4, int)))
    state.apply(events.Answered(np.array([0, 2, 1, 3]), np.array([0, 1, 0, 0]), np.zeros(4), np.ones(4, int)))
    assert state.expert_labels[:4].tolist() == state.requests.rows.label.tolist() == [0, 0, 1, 0]


def test_an_answer_can_be_held_after_its_request_was_withdrawn():
    world = World(0)
    ids = world.engine.ask()[-1:]
    world.engine.withdraw(ids)
    assert world.engine.hold(world.rows.task[ids], world.rows.worker[ids], np.array([1]), np.array([np.nan])) == 1


def test_an_answer_can_be_corrected_until_it_is_acted_on():
    world = World(0)
    ids = world.engine.ask()
    world.engine.tell(ids, np.zeros(len(ids), int))
    spent = world.engine.state.spent
    assert world.engine.correct(ids, np.ones(len(ids), int)) == len(ids)
    assert (world.rows.label[ids] == 1).all()
    assert world.engine.state.spent == spent
    world.engine.ask()
    with pytest.raises(InputError, match="already been used"):
        world.engine.correct(ids, np.zeros(len(ids), int))
