"""A peer pipeline's last step: how many tasks the expert must label for the promise to hold."""

from functools import partial

import numpy as np
from scipy.stats import binom

RISK = 0.05


def certify(name: str, right: np.ndarray, scores: np.ndarray, max_error: float, rng: np.random.Generator) -> int:
    """`right` says whether each task's guess is. Equal scores are put in random order: files may be sorted by class."""
    return CERTIFIERS[name](right[np.lexsort((rng.random(len(right)), -scores))], max_error, rng)


def _pac(draws, right, max_error, rng):
    """PAC labelling (Candès, Ilyas and Zrnic, 2025): keep the surest tasks, as far as a sample bounds their errors."""
    sample = np.sort(rng.integers(len(right), size=draws))
    # The exact binomial bound is within max_error while the errors seen are fewer than this.
    too_many = np.count_nonzero(binom.cdf(np.arange(draws + 1), draws, max_error) <= RISK)
    errors = sample[~right[sample]]
    kept = 0 if not too_many else errors[too_many - 1] if len(errors) >= too_many else len(right)
    return len(right) - kept + len(np.unique(sample[sample < kept]))


def _bargain(right, max_error, rng):
    from benchmarks.bill.bargain import asked

    return asked(right, max_error, RISK, int(rng.integers(2**32)))


CERTIFIERS = {"bargain": _bargain, **{f"pac{draws}": partial(_pac, draws) for draws in (100, 200, 500, 1000, 3000)}}
