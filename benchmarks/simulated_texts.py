"""Short simulated texts in a made-up language, from which a classifier learns much but never everything.

Words follow Zipf's law. Each class has a few common topics and many rare ones, so more labels keep helping. Each text
also strays into a second topic, which may be another class's, so some errors remain however many labels are bought.
"""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

_WORDS = 50_000
_FUNCTION_WORDS = 100  # the commonest words, which belong to no topic
_TOPICS, _TOPIC_WORDS = 30, 200  # for each class, and for each topic
_MEDIAN_LENGTH = 18  # words
_ON_TOPIC = 0.45  # the share of words that come from a topic
_CHUNK = 20_000  # texts made at once, so that making them needs less memory than labelling them


def simulated_texts(
    count: int, classes: int = 4, *, shares: Sequence[float] | None = None, seed: int = 0
) -> tuple[list[str], np.ndarray]:
    """The texts, and each one's class. Classes are of a size unless `shares` are given."""
    rng = np.random.default_rng(seed)
    vocabulary = _vocabulary(rng)
    topic_words = _FUNCTION_WORDS + _zipf(rng, _WORDS - _FUNCTION_WORDS, (classes * _TOPICS, _TOPIC_WORDS), flat=300)
    truth, texts = rng.choice(classes, count, p=shares), []
    for start in range(0, count, _CHUNK):
        own = truth[start : start + _CHUNK]
        lengths = rng.lognormal(np.log(_MEDIAN_LENGTH), 0.45, len(own)).round().astype(int).clip(1)
        first, second = (
            np.repeat(label * _TOPICS + _zipf(rng, _TOPICS, len(own)), lengths)
            for label in (own, rng.choice(classes, len(own), p=shares))
        )
        size = lengths.sum()
        strays = rng.random(size) < np.repeat(rng.beta(1, 6, len(own)), lengths)
        topical = topic_words[np.where(strays, second, first), _zipf(rng, _TOPIC_WORDS, size)]
        words = vocabulary[np.where(rng.random(size) < _ON_TOPIC, topical, _zipf(rng, _WORDS, size))].tolist()
        texts += [" ".join(words[low:high]) for low, high in pairwise([0, *lengths.cumsum().tolist()])]
    return texts, truth


def _vocabulary(rng: np.random.Generator) -> np.ndarray:
    """Distinct words, the commonest first. As in real languages, those are the shortest."""
    syllables = ["".join(parts) for parts in product("bcdfghklmnprstvw", "aeiou", ["", "n", "r", "s"])]
    words = {}
    for size, total in (1, _FUNCTION_WORDS), (2, _WORDS // 5), (3, _WORDS):
        while len(words) < total:
            words |= dict.fromkeys(map("".join, rng.choice(syllables, (total - len(words), size)).tolist()))
    return np.array(list(words), object)


def _zipf(rng: np.random.Generator, ranks: int, shape: int | tuple[int, int], flat: int = 2) -> np.ndarray:
    """Ranks from 0, each with a chance in proportion to 1 / (rank + flat)."""
    weights = 1 / (np.arange(ranks) + flat)
    return rng.choice(ranks, shape, p=weights / weights.sum())
