"""Each verdict is wrong no more often than stated, and a clear case takes few rows."""

import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom

import labelsure
from labelsure import InputError, Worker
from labelsure.assurance.acceptance import stages
from tests.core.crowds import Job


def held(job, wrong):
    labels = job.truth ^ (job.rng.permutation(len(job.tasks)) < wrong)
    return [(task, "vendor", label) for task, label in enumerate(labels.tolist())]


def judged(job, wrong, **options):
    return job.label([], answers=held(job, wrong), policy="pass-or-fail", **options)


def chance_of_passing(rows, allowed, risk, wrong):
    """Exactly, by following the chance of each count from one sample to the next."""
    found, chances, drawn, passing = np.arange(wrong + 1), np.eye(1, wrong + 1)[0], 0, 0
    for stage in stages(rows, allowed, risk):
        before = np.flatnonzero(chances)[:, None]
        chances = chances[before[:, 0]] @ hypergeom.pmf(
            found - before, rows - drawn, wrong - before, stage.size - drawn
        )
        for count in np.flatnonzero(chances):
            least, most = stage.bounds(rows, int(count))
            passing += chances[count] * (most <= allowed)
            chances[count] *= least <= allowed < most
        drawn = stage.size
    assert not chances.any()
    return passing


@pytest.mark.parametrize(
    ("rows", "allowed", "risk"),
    [(2000, 100, 0.05), (700, 7, 0.01), (150, 75, 0.5), (90, 0, 0.05), (2, 1, 0.05), (1, 0, 0.05)],
)
def test_at_the_edge_neither_verdict_is_wrong_more_often_than_stated(rows, allowed, risk):
    assert chance_of_passing(rows, allowed, risk, allowed + 1) <= risk
    assert chance_of_passing(rows, allowed, risk, allowed) >= 1 - risk


@pytest.mark.parametrize("wrong", [40, 41])
def test_whole_jobs_at_the_edge_keep_those_chances_and_their_intervals(wrong):
    verdicts = [judged(Job(400, seed=seed), wrong, max_error=0.1, confidence=0.8).verdict for seed in range(120)]
    for misses in (
        [verdict.passed != (wrong == 40) for verdict in verdicts],
        [verdict.error_rate.low > wrong / 400 for verdict in verdicts],
        [verdict.error_rate.high < wrong / 400 for verdict in verdicts],
    ):
        assert binomtest(sum(misses), len(misses), 0.2, alternative="greater").pvalue > 0.001


@pytest.mark.parametrize(("wrong", "most_rows"), [(0, 80), (50, 260), (1000, 100)])
def test_a_clear_case_takes_few_rows_and_no_other_label_changes(wrong, most_rows):
    bought = []
    for seed in range(10):
        job = Job(5000, seed=seed)
        answers = held(job, wrong)
        result = job.label(job.workers(0.99), answers=answers, policy="pass-or-fail")
        assert (result.verdict.passed, result.assured, result.cost) == (wrong <= 250, False, result.verdict.checked)
        assert sum(result.labels[task] != label for task, _, label in answers) == result.verdict.wrong
        bought.append(job.asked.total())
    assert np.mean(bought) <= most_rows


@pytest.mark.parametrize("cap", [1, 2])
@pytest.mark.parametrize(("wrong", "verdicts"), [(20, {True}), (100, {None, True, False}), (300, {False})])
def test_a_cap_on_sheets_is_kept_and_leaves_only_a_close_case_open(cap, wrong, verdicts):
    for seed in range(5):
        result = judged(Job(2000, seed=seed), wrong, max_sheets=cap)
        assert result.outcome.audit.round <= cap
        assert result.verdict.passed in verdicts
        assert result.cost == result.verdict.checked


def test_a_budget_leaves_an_interval_and_the_job_goes_on_when_it_is_raised():
    job = Job(2000)
    campaign = job.campaign([], answers=held(job, 100), policy="pass-or-fail", budget=200)
    assert campaign.result().verdict is None
    verdict = job.finish(campaign).verdict
    assert (verdict.passed, str(verdict).startswith("No verdict")) == (None, True)
    assert verdict.error_rate.low < 0.05 < verdict.error_rate.high
    campaign.set_budget(None)
    assert job.finish(campaign).verdict.passed


def test_identical_rows_are_judged_by_their_own_labels():
    rows = [{"task": i, "text": f"message {i % 500}"} for i in range(1000)]
    answers = [(i, "vendor", "ham" if i < 500 else "spam") for i in range(1000)]
    expert = Worker("lead", 1, lambda tasks: ["ham"] * len(tasks))
    job = {"labels": ["spam", "ham"], "question": "{text}", "expert": expert, "answers": answers}
    assert labelsure.label(rows, **job, policy="pass-or-fail", seed=0).verdict.passed is False


@pytest.mark.parametrize("answer", ["ham", None])
def test_a_repeated_task_counts_for_each_row_and_a_skip_counts_as_wrong(answer):
    expert = Worker("lead", 1, lambda tasks: ["spam" if task else answer for task in tasks])
    job = {"labels": ["spam", "ham"], "expert": expert, "answers": [(i, "vendor", "spam") for i in range(1000)]}
    assert labelsure.label([0] * 400 + [*range(1000)], **job, policy="pass-or-fail", seed=0).verdict.passed is False


@pytest.mark.parametrize(
    ("last", "problem"),
    [([], "none: 1"), ([(9, "vendor", None)], "none: 1"), ([(9, "a", 0), (9, "b", 1)], "several: 1")],
)
def test_each_task_needs_one_label(last, problem):
    job = Job(10)
    with pytest.raises(InputError, match=problem):
        job.label([], answers=held(job, 0)[:9] + last, policy="pass-or-fail")
    assert not job.asked
