"""The peers' classifier: scikit-learn's logistic regression, and the ways in which it is trained."""

import warnings
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union

SHARES = 0.01, 0.02, 0.03, 0.04, 0.06, 0.08, 0.12, 0.16, 0.24, 0.32, 0.48  # of the tasks, labelled after each round
_C = 30  # on rows of unit length, the default of 1 regularises too much
_FOLDS = 5


def tfidf(texts: Sequence[str], characters: bool = True) -> sparse.csr_matrix:
    """Of words and pairs of words, and of runs of 3 to 5 characters."""
    kinds = [{"ngram_range": (1, 2)}, *[{"analyzer": "char_wb", "ngram_range": (3, 5)}] * characters]
    parts = [TfidfVectorizer(**kind, sublinear_tf=True, min_df=2, dtype=np.float32) for kind in kinds]
    return make_union(*parts).fit_transform(texts).tocsr()


def rounds(
    features, truth: np.ndarray, totals: Iterable[int], active: bool, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Buy labels up to each total and train anew. Yield which tasks are labelled, and each task's class chances.

    The first round's tasks are random. If `active`, later ones are those whose two best classes are closest.
    """
    known, order = np.zeros(len(truth), bool), rng.permutation(len(truth))
    for total in totals:
        known = known.copy()
        known[order[~known[order]][: total - known.sum()]] = True
        chances = _chances(features[known], truth[known], features, truth.max() + 1)
        yield known, chances
        if active:
            order = np.lexsort((rng.random(len(truth)), margins(chances)))


def margins(chances: np.ndarray) -> np.ndarray:
    second, first = np.sort(chances, axis=1)[:, -2:].T
    return first - second


def out_of_sample(features, labels: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    """Each task's class chances, from a model that did not see its label. A label of -1 is unknown."""
    folds, chances = rng.permutation(len(labels)) % _FOLDS, np.empty((len(labels), classes))
    for fold in range(_FOLDS):
        held, known = folds == fold, (folds != fold) & (labels >= 0)
        chances[held] = _chances(features[known], labels[known], features[held], classes)
    return chances


def _chances(known, labels, wanted, classes):
    chances = np.zeros((wanted.shape[0], classes))
    if len(seen := np.unique(labels)) < 2:  # scikit-learn refuses to fit one class
        chances[:, seen] = 1
        return chances
    if sparse.issparse(known):  # a column that no labelled task has would get a weight of 0, slowly
        columns = np.flatnonzero(known.getnnz(axis=0))
        known, wanted = known[:, columns], wanted[:, columns]
    with warnings.catch_warnings(action="ignore"):
        chances[:, seen] = LogisticRegression(C=_C).fit(known, labels).predict_proba(wanted)
    return chances
