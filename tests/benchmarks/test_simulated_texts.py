from collections import Counter

import numpy as np

from benchmarks.simulated_texts import simulated_texts


def naive_bayes_accuracy(texts, truth, known, tested=2_000):
    counts = [Counter() for _ in range(truth.max() + 1)]
    for text, label in zip(texts[:known], truth, strict=False):
        counts[label].update(text.split())
    totals = np.array([count.total() + 10_000 for count in counts])

    def guess(text):
        return np.log([[count[word] + 0.2 for count in counts] for word in text.split()] / totals).sum(0).argmax()

    return np.mean(list(map(guess, texts[-tested:])) == truth[-tested:])


def test_more_labels_teach_more_and_errors_remain():
    texts, truth = simulated_texts(22_000)
    few, some, many = (naive_bayes_accuracy(texts, truth, known) for known in (200, 2_000, 20_000))
    assert 0.4 < few < some - 0.1 < many - 0.13
    assert 0.85 < many < 0.95


def test_a_seed_gives_the_same_texts_in_the_given_shares():
    (texts, truth), (again, _) = (simulated_texts(2_000, 2, shares=[0.95, 0.05], seed=1) for _ in range(2))
    assert texts == again
    assert len(texts) == len(truth) == 2_000
    assert 70 < truth.sum() < 130
