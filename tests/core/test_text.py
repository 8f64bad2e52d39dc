"""The router on tasks with content. Texts, vectors and workers are simulated."""

import numpy as np
import pytest
from scipy.stats import binomtest

from labelsure.codes import EXPERT
from labelsure.policies.adaptive import Adaptive, RouterSettings
from labelsure.policies.adaptive.knowledge import Knowledge
from tests.core.crowds import Job, TextJob
from tests.core.test_restarts import Recorded


def mean_bill(run, seeds=3, **shape):
    """As a share of what the expert alone would charge."""
    jobs = [TextJob(seed=seed, **shape) for seed in range(seeds)]
    for job in jobs:
        assert run(job).assured
    return np.mean([job.bill / len(job.tasks) for job in jobs])


def shuffled_texts(job):
    return job.rng.permutation(job.texts).tolist()


def recall(job, result, label):
    return np.mean([result.labels[task] == label for task in np.flatnonzero(job.truth == label)])


def test_with_only_an_expert_most_tasks_are_released():
    assert mean_bill(lambda job: job.label([])) < 0.35


def test_vectors_alone_are_enough():
    assert mean_bill(lambda job: job.label([], texts=False, embeddings=job.vectors(1.2)), labels=5) < 0.3


def test_a_script_without_spaces_is_learned():
    def in_han(job):
        letters = {}
        return [
            "".join(chr(letters.setdefault(word, 0x4E00 + len(letters))) for word in text.split()) for text in job.texts
        ]

    assert mean_bill(lambda job: job.label([], texts=in_han(job))) < 0.35


def test_a_task_that_the_text_settles_buys_no_answer():
    def run(job, **options):
        return job.label(job.workers(0.95, 0.9, price=0.2), **options)

    assert mean_bill(run) < 0.8 * mean_bill(lambda job: run(job, texts=False))
    job = TextJob()
    run(job)
    assert len({task for _, task in job.asked}) < 0.85 * len(job.tasks)


def test_the_text_corrects_workers_who_share_a_mistake():
    def run(job, **options):
        marked = job.rng.random(len(job.tasks)) < 0.3
        texts = [f"{'click here ' if mark else ''}{text}" for text, mark in zip(job.texts, marked, strict=True)]
        workers = job.workers(0.97, 0.97, price=0.001)
        job.truth = job.truth | marked
        job.expert = job.reading("expert", job.truth, price=1)
        return job.label(workers, **{"texts": texts} | options)

    assert mean_bill(run) < 0.5 * mean_bill(lambda job: run(job, texts=False))


@pytest.mark.parametrize("price", [0.02, 0.2])
def test_text_that_says_nothing_costs_nothing(price):
    def run(job, texts):
        return job.label(job.workers(0.93, 0.9, 0.85, price=price), texts=texts(job))

    def without(job):
        shuffled_texts(job)  # the same draws, so that the workers are the same
        return False

    assert mean_bill(lambda job: run(job, shuffled_texts)) <= 1.03 * mean_bill(lambda job: run(job, without))


def test_text_that_says_nothing_releases_nothing():
    job = TextJob(2000, shares=[0.97, 0.03])
    assert job.wrong(job.label([], texts=shuffled_texts(job))) == 0
    assert job.bill == len(job.tasks)


def test_a_task_with_no_text_is_not_released_unseen():
    job = TextJob(shares=[0.9, 0.1])
    job.label([], texts=["" if task % 20 == 0 else text for task, text in enumerate(job.texts)], max_error=0.1)
    assert all(job.asked["expert", task] for task in job.tasks[::20])
    assert job.bill < 0.5 * len(job.tasks)


def test_useless_workers_do_not_stop_the_learning():
    assert mean_bill(lambda job: job.label(job.workers(0.5, 0.5))) < 0.4


@pytest.mark.parametrize("accuracies", [(), (1,), (0.9, 0.9)])
def test_a_rare_class_is_kept(accuracies):
    jobs = [TextJob(seed=seed, shares=[0.97, 0.03]) for seed in range(3)]
    assert np.mean([recall(job, job.label(job.workers(*accuracies)), 1) for job in jobs]) > 0.75
    assert np.mean([job.bill / len(job.tasks) for job in jobs]) < 0.6


def test_many_classes_gain_from_vectors_and_workers_together():
    def run(job, **options):
        return job.label(job.workers(0.85, 0.8, price=0.1), texts=False, max_error=0.1, **options)

    both = mean_bill(lambda job: run(job, embeddings=job.vectors(0.8)), 1, labels=60)
    assert both < 0.8 * mean_bill(run, 1, labels=60)


def test_the_promise_holds_when_the_text_misleads():
    """A tenth of the labels are the opposite of what the vectors say, and nothing shows which."""
    broken = 0
    for seed in range(40):
        job = Job(600, seed=seed)
        vectors = (job.sheet(0.9) * 2.0 - 1)[:, None] + job.rng.normal(0, 0.2, (600, 4))
        broken += job.wrong(job.label([], embeddings=vectors, max_error=0.08, confidence=0.8)) > 48
        assert job.bill < 600
    assert binomtest(broken, 40, 0.2, alternative="greater").pvalue > 0.01


def test_a_person_gets_few_round_trips():
    job = TextJob()
    job.expert = job.reading("expert", job.truth, price=1, slow=True)
    answers = job.label([]).outcome.answers
    assert len(set(answers.round[answers.worker == EXPERT])) <= 11
    assert job.bill < 0.45 * len(job.tasks)


def test_a_small_budget_is_not_all_spent_on_learning():
    job = TextJob()
    result = job.label([], budget=400)
    assert not result.assured
    assert sum(label is not None for label in result.labels.values()) > 1200


@pytest.mark.filterwarnings("error")
def test_with_no_error_allowed_the_expert_labels_all_even_after_a_stop():
    job = TextJob(300)
    stopped = job.label([], max_error=0, budget=20)
    assert job.label([], max_error=0, answers=stopped.answers).assured
    assert job.bill == 300


def test_a_budget_that_is_enough_is_not_called_too_small():
    job, policy = TextJob(), Recorded()
    assert job.label([], budget=1800, policy=policy).assured
    assert not any(decision.warning for _, decision in policy.steps)


def test_labels_that_the_user_brings_are_learned_from():
    job = TextJob()
    job.label([], answers=[(task, "expert", job.truth[task]) for task in range(1500)])
    assert job.bill < 0.12 * len(job.tasks)


def test_a_new_instance_finds_the_same_text_model():
    job, policy = TextJob(labels=3), Recorded()
    job.label(job.workers(0.85, price=0.1), policy=policy)
    views = [view for view, _ in policy.steps[1:12]]
    running, restarted = Knowledge(views[0], RouterSettings()), Knowledge(views[-1], RouterSettings())
    for view in views:
        running.update(view)
        running.text.likeliest(np.array(job.tasks))
    restarted.update(views[-1])
    tasks = np.flatnonzero(views[-1].undecided)
    assert restarted.text.informative
    np.testing.assert_allclose(*(each.text.likeliest(tasks).chances for each in (running, restarted)), atol=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_any_content_gives_an_assured_result(seed):
    rng = np.random.default_rng(seed)
    job = TextJob(int(rng.choice([3, 90, 900])), int(rng.choice([2, 3, 40])), seed)
    size = len(job.tasks)
    texts = [job.texts, ["same"] * size, [""] * size, ["\ud83d \0 🙂" * (task % 3) for task in job.tasks]][seed % 4]
    vectors = [None, np.zeros((size, 2)), job.vectors(1) * 1e30][seed % 3]
    workers = job.workers(*rng.uniform(0.5, 1, rng.integers(3)), tasks=job.tasks[::2])
    assert job.label(workers, texts=texts, embeddings=vectors, max_error=0.2, policy=Adaptive()).assured
    assert max(job.asked.values()) == 1
