"""The router's use of the audit's looks: easy jobs, few sheets, and what happens after the last strike."""

import numpy as np
import pytest
from scipy.stats import binomtest

import labelsure
from labelsure.assurance.verification import VerificationError, verify
from labelsure.codes import EXPERT
from labelsure.policies import Decision, Looks, Release
from labelsure.policies.adaptive import Adaptive
from tests.core.crowds import FirstAnswer, Job, TextJob


def certifying(job, wrong, **options):
    """A campaign for held labels of which exactly this many are wrong, with a person as the expert."""
    job.expert = job.reading("expert", job.sheets["expert"], price=1.0, slow=True)
    held = (job.truth + (job.rng.permutation(len(job.tasks)) < wrong)) % len(job.labels)
    return job.campaign([], answers=[(task, "vendor", label) for task, label in enumerate(held.tolist())], **options)


def sheets(result):
    answers = result.outcome.answers
    return np.unique(answers.round[answers.worker == EXPERT], return_counts=True)[1]


def check(result, certificate=None):
    table = result.certified_labels()
    labels, claims = (zip(table["task"], table[column], strict=True) for column in ("label", "settled"))
    verify(certificate or result.certificate, dict(labels), claims)


@pytest.mark.parametrize(("accuracy", "most"), [(0.995, 250), (0.98, 550)])
def test_a_worker_far_better_than_the_target_needs_few_of_the_experts_labels(accuracy, most):
    jobs = [Job(20_000, seed=seed) for seed in range(8)]
    assert np.mean([sheets(job.label(job.workers(accuracy, price=0.002))).sum() for job in jobs]) < most


@pytest.mark.parametrize(("wrong", "rows", "trips"), [(0, 120, 1), (50, 330, 2), (175, 900, 4), (400, 2900, 4)])
def test_held_labels_are_certified_in_few_sheets(wrong, rows, trips):
    jobs = [Job(5000, seed=seed) for seed in range(12)]
    results = [job.finish(certifying(job, wrong)) for job in jobs]
    assert np.mean([sheets(result).sum() for result in results]) <= rows
    assert np.mean([len(sheets(result)) for result in results]) <= trips
    for result in results[:3]:
        check(result)


@pytest.mark.parametrize(("wrong", "rows", "trips"), [(0, 120, 1), (400, 1000, 4)])
def test_the_text_puts_doubtful_held_labels_last(wrong, rows, trips):
    results = [(job := TextJob(5000, seed=seed)).finish(certifying(job, wrong)) for seed in range(3)]
    assert np.mean([sheets(result).sum() for result in results]) <= rows
    assert np.mean([len(sheets(result)) for result in results]) <= trips


@pytest.mark.parametrize("seed", range(3))
def test_a_person_who_teaches_the_text_model_gets_no_run_of_tiny_sheets(seed):
    job = TextJob(2000, seed=seed)
    job.expert = job.reading("expert", job.truth, price=1, slow=True)
    sizes = sheets(job.finish(job.campaign([])))
    assert sizes[1:-1].min() >= 15
    assert sizes.sum() < 1400


def test_labels_just_past_the_allowance_get_through_no_more_often_than_stated():
    broken, runs = 0, 150
    for seed in range(runs):
        job = Job(1000, seed=seed)
        broken += job.wrong(job.finish(certifying(job, 56, confidence=0.9))) > 50
    assert binomtest(broken, runs, 0.1, alternative="greater").pvalue > 0.001


def test_repeated_rows_just_past_the_allowance_get_through_no_more_often_than_stated():
    broken, runs, texts = 0, 100, [f"t{row % 500}" for row in range(1000)]
    expert = labelsure.Worker("expert", price=1, answer=lambda rows: [row["task"] % 2 for row in rows], slow=True)
    held = [(row, "vendor", (row + (row % 500 < 28)) % 2) for row in range(500)]
    for seed in range(runs):
        table = [{"task": row, "text": text} for row, text in enumerate(texts)]
        terms = {"labels": [0, 1], "question": "{text}", "texts": False, "confidence": 0.9, "seed": seed}
        campaign = labelsure.Campaign(table, expert=expert, answers=held, **terms)
        while requests := campaign.ask():
            campaign.tell("expert", requests[0].tasks, expert.answer(requests[0].tasks))
        result = campaign.result()
        broken += sum(label != row % 2 for row, label in result.labels.items()) > 50
    assert result.outcome.job.tasks == 500
    assert len(result.outcome.plan.looks) > 3
    assert binomtest(broken, runs, 0.1, alternative="greater").pvalue > 0.001
    check(result)


def test_a_small_class_is_not_left_to_a_small_look():
    job = Job(5000, shares=[0.97, 0.03])
    assert job.finish(certifying(job, 0)).outcome.plan.looks[0].strikes > 3


def test_strikes_that_run_out_early_do_not_leave_everything_to_the_expert():
    class Hasty(Adaptive):
        def decide(self, view):
            if view.plan:
                return super().decide(view)
            return Decision(release=Release(view.answers.task, view.answers.label, Looks((2, 30), (1, 1))))

    job = Job(5000)
    result = job.finish(certifying(job, 150, policy=Hasty()))
    assert result.outcome.plan.current == 1
    assert sheets(result).sum() < 1000


def test_a_stopped_run_goes_on_at_the_same_look_and_buys_nothing_twice():
    job = Job(5000, seed=1)
    job.sheets["expert"][::500] = [None] * 10
    whole = job.finish(certifying(job, 175))
    job = Job(5000, seed=1)
    job.sheets["expert"][::500] = [None] * 10
    stopped = job.finish(certifying(job, 175, budget=sheets(whole)[0] + 20))
    assert not stopped.assured
    assert stopped.outcome.plan.current > 0
    result = job.finish(job.campaign([], answers=stopped.answers, seed=None))
    assert result.outcome.audit.secret == stopped.outcome.audit.secret
    assert result.outcome.plan.looks == stopped.outcome.plan.looks
    assert len(result.answers) == len({answer[:2] for answer in result.answers})
    check(result)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda looks: looks.insert(0, (0, 0.0)), "allows no strike"),
        (lambda looks: looks.append(looks[0]), "out of order"),
        (lambda looks: looks.__setitem__(0, (looks[0][0], looks[0][1] / 2)), "audit rate is below"),
    ],
)
def test_forged_looks_fail(change, fault):
    job = Job(5000)
    result = job.finish(certifying(job, 400))
    forged = result.certificate
    assert forged.format == "labelsure certificate 3"
    change(forged.audit.earlier_looks)
    forged.sha256 = forged.digest()
    with pytest.raises(VerificationError, match=fault):
        check(result, forged)


@pytest.mark.parametrize("cap", [2, 3, 5])
@pytest.mark.parametrize("kind", ["held", "machines", "people", "text", "another policy"])
def test_the_cap_on_sheets_is_kept(kind, cap):
    job = TextJob(2000) if kind == "text" else Job(2000)
    if kind == "held":
        campaign = certifying(job, 70, max_sheets=cap)
    else:
        workers = [] if kind == "text" else job.workers(0.93, 0.9, 0.9, slow=kind == "people")
        campaign = job.campaign(
            workers, max_sheets=cap, policy=FirstAnswer() if kind == "another policy" else "adaptive"
        )
    result = job.finish(campaign)
    assert result.assured
    assert len(sheets(result)) <= cap
    if cap >= 2 + (kind == "text"):
        assert sheets(result).sum() < 1500
    check(result)
