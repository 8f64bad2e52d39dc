"""How `label` grows with only an expert and simulated texts, beside active learning in scikit-learn."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import Case
from benchmarks.simulated_texts import simulated_texts
from labelsure import Worker, label

CLASSES = 4
_WARM_UP = 2_000  # texts
_BOUGHT = Path("bought.txt")  # where our side leaves the number of labels that the peer is to buy


def cases(quick):
    small = 2_000 if quick else 100_000
    yield Case(
        "text/growth",
        partial(ours, 10 * small),
        partial(ours, small),
        "a tenth of the texts",
        time=12,
        aim="100,000 texts in 20 s, and a million in under 3 GB",
    )
    # scikit-learn's character n-grams of a million texts would need more memory than many machines have.
    for name, count, characters in ("characters", small, True), ("words", small, False), ("million", 10 * small, False):
        peer = partial(scikit_learn, count, characters)
        yield Case(f"text/{name}", partial(ours, count), peer, "scikit-learn", time=1 / 2)


def ours(count):
    _label(*simulated_texts(_WARM_UP, CLASSES))
    return partial(_label, *simulated_texts(count, CLASSES))


def _label(texts, truth):
    expert = Worker("expert", 1, truth.take)
    result = label(range(len(texts)), texts=texts, labels=range(CLASSES), workers=[], expert=expert, seed=0)
    bought = round(result.cost)
    _BOUGHT.write_text(str(bought))
    return {"labels bought": bought, "wrong": np.mean(np.fromiter(result.labels.values(), int) != truth)}


def scikit_learn(count, characters):
    """The bill's active learning, until it has as many labels as labelsure bought. It certifies nothing."""
    from benchmarks.bill.classifier import SHARES, rounds, tfidf

    (texts, truth), bought = simulated_texts(count, CLASSES), int(_BOUGHT.read_text())
    totals = [*(round(share * count) for share in SHARES if share * count < bought), bought]

    def work():
        for known, chances in rounds(tfidf(texts, characters), truth, totals, True, np.random.default_rng(0)):
            wrong = ~known & (chances.argmax(1) != truth)
        return {"labels bought": bought, "wrong": wrong.mean(), "rounds": len(totals)}

    return work
