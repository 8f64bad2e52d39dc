"""The parts of the text model against plain NumPy and SciPy, written from the definitions."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from benchmarks.simulated_texts import simulated_texts
from labelsure.job.content import Content
from labelsure.models.text import neighbours
from labelsure.models.text.calibration import Calibration
from labelsure.models.text.features import Features
from labelsure.models.text.logistic import Logistic
from labelsure.models.text.naive_bayes import NaiveBayes
from labelsure.models.text.ngrams import Ngrams
from labelsure.models.text.ranking import highest
from labelsure.models.text.settings import TextSettings
from labelsure.models.text.stacking import Stack

SETTINGS = TextSettings()


@pytest.mark.parametrize(
    ("text", "near", "far"),
    [
        ("Refunds are slow", "REFUNDED!", "nice weather"),
        ("我想取消订单", "怎么取消", "今天天气很好"),
        ("ฉันต้องการยกเลิก", "ยกเลิกได้ไหม", "สวัสดี"),
        ("주문을 취소하고 싶어요", "취소합니다", "날씨가 맑다"),
        ("मुझे भुगतान चाहिए", "भुगतान कब", "आज बारिश"),
        ("call 09061701461", "07732584351", "see you"),
    ],
)
def test_texts_that_share_a_part_of_a_word_are_alike_in_any_script(text, near, far):
    terms, features = Ngrams.of([text, near, far], 1000, SETTINGS)
    weights = (terms @ features).toarray()
    assert weights[0] @ weights[1] > weights[0] @ weights[2] + 0.02


def test_only_the_most_common_terms_are_kept():
    terms, features = Ngrams.of(simulated_texts(500)[0], 50, SETTINGS)
    assert terms.shape == (500, 100)
    assert 100 < features.shape[1] <= 150


def test_the_regression_reaches_the_optimum_after_its_targets_change():
    texts, truth = simulated_texts(60, 3)
    features, rng = Features.of(Content.of(texts), 60, 3, SETTINGS), np.random.default_rng(0)
    targets, offsets = np.eye(3, dtype="f4")[truth], rng.normal(size=(60, 3)).astype("f4")
    costs, model = rng.uniform(2, 8, 60).astype("f4"), Logistic(features, 0, SETTINGS)
    model.fit(np.arange(30), targets[30:], costs[:30])
    model.fit(np.arange(60), targets, costs, offsets)

    rows = np.hstack([(features.tasks.terms @ features.ngrams).toarray(), features.tasks.dense]).astype(float)

    def loss(flat):
        scores = rows @ (weights := flat.reshape(-1, 3)) + offsets
        slopes = weights + rows.T @ (costs[:, None] * (softmax(scores, 1) - targets))
        return flat @ flat / 2 - costs @ (targets * log_softmax(scores, 1)).sum(1), slopes.ravel()

    best = minimize(loss, np.zeros(3 * rows.shape[1]), jac=True, method="L-BFGS-B").x.reshape(-1, 3)
    np.testing.assert_allclose(model.scores(np.arange(60)), rows @ best, atol=0.15)


def test_a_task_starts_nearest_to_the_label_whose_name_it_has():
    content = Content.of(["my card never arrived", "a wrong exchange rate"], None, ["exchange rate", "card arrival"])
    features = Features.of(content, 2, 2, SETTINGS)
    assert Logistic(features, 1, SETTINGS).scores(np.arange(2)).argmax(1).tolist() == [1, 0]


def test_a_guess_does_not_confirm_itself():
    terms, tasks = Ngrams.of(simulated_texts(2000)[0], 10**5, SETTINGS).terms, np.arange(2000)
    guesses = np.random.default_rng(0).integers(2, size=2000)
    scores = NaiveBayes(terms, tasks, np.eye(2, dtype="f4")[guesses], 1.0).scores(tasks)
    assert np.mean(scores.argmax(1) == guesses) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("block", [16_000, 150])
def test_vectors_move_toward_their_neighbours(block, monkeypatch):
    monkeypatch.setattr(neighbours, "_BLOCK", block)
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(6, 30))[rng.integers(6, size=600)]
    vectors = (centres + rng.normal(size=centres.shape)).astype("f4")
    centres = neighbours.unit_rows(centres - centres.mean(0))
    before, after = neighbours.unit_rows(vectors - vectors.mean(0)), neighbours.smoothed(vectors, SETTINGS, rng)
    assert (after * centres).sum(1).mean() > (before * centres).sum(1).mean() + 0.1


def test_missing_vectors_and_a_common_offset_change_nothing():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(200, 8)).astype("f4")
    found = neighbours.smoothed(np.pad(vectors + 50, ((30, 0), (0, 0))), SETTINGS, rng)
    np.testing.assert_allclose(found, np.pad(neighbours.smoothed(vectors, SETTINGS, rng), ((30, 0), (0, 0))), atol=1e-3)


def test_the_highest_values_are_those_of_a_sort():
    values = np.random.default_rng(0).random((5, 40), "f4")
    np.testing.assert_equal(highest(values, 4), ((-values).argsort(1)[:, :4], -np.sort(-values)[:, :4]))


def test_a_stack_weighs_each_model_by_its_worth():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2, (2, 4000, 3)).astype("f4")
    targets = np.eye(3, dtype="f4")[(1.2 * scores[0] + rng.gumbel(size=(4000, 3))).argmax(1)]
    stack = Stack((0.8, 0.5), 6, 3, SETTINGS)
    stack.add(np.arange(4000), scores, 1)
    stack.fit(targets, np.ones(4000, "f4"), np.full(3, 1 / 3))
    assert np.abs(stack.chances(scores) - softmax(1.2 * scores[0], 1)).mean() < 0.02
    assert stack.evidence > 10
    stack.fit(rng.permutation(targets), np.ones(4000, "f4"), np.full(3, 1 / 3))
    assert abs(stack.evidence) < SETTINGS.evidence


@pytest.mark.parametrize("risk", [lambda odds: expit(-odds), lambda odds: 0.02 + 0.96 * expit(-odds)])
def test_calibrated_risks_add_up_to_the_errors(risk):
    rng, calibration = np.random.default_rng(0), Calibration(6, SETTINGS)
    log_odds = rng.uniform(0, 8, 20_000)
    chances, wrong = expit(np.outer(log_odds, [1, -1])), rng.random(20_000) < risk(log_odds)
    calibration.fit(chances, shares := np.array([0.5, 0.5]), np.eye(2)[wrong.astype(int)], np.ones(20_000))
    for part in log_odds < 3, log_odds >= 3:
        assert calibration.apply(chances, shares)[part, 1].sum() == pytest.approx(wrong[part].sum(), rel=0.25)
