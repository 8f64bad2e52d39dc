"""What the text model knows of each task before any label: n-grams, and a dense vector."""

from typing import NamedTuple

import numpy as np

from labelsure.arrays import Flags, Floats
from labelsure.job.content import Content
from labelsure.models.text.neighbours import smoothed, unit_rows
from labelsure.models.text.ngrams import Ngrams
from labelsure.models.text.settings import TextSettings
from labelsure.models.text.sparse_rows import Sparse

_WEIGHTS = 2**23  # for each kind of n-gram, over all classes; bounds the memory
_SAMPLE = 20_000  # tasks, from which topics are found


class Rows(NamedTuple):
    terms: Sparse  # as in `Ngrams`
    dense: Floats  # a constant, the topics and the embedding


class Features(NamedTuple):
    tasks: Rows
    labels: Rows  # of their names and descriptions
    ngrams: Sparse  # [term, feature]
    blank: Flags  # per task: it has no content

    @classmethod
    def of(cls, content: Content, tasks: int, labels: int, settings: TextSettings) -> "Features":
        rng, texts = (
            np.random.default_rng(0),
            [*(content.texts or [""] * tasks), *(content.label_texts or [""] * labels)],
        )
        terms, ngrams = Ngrams.of(texts, _WEIGHTS // max(labels, 32), settings)
        terms, names = terms[:tasks], terms[tasks:]
        parts = [np.full((tasks, 1), settings.intercept_weight, np.float32)]
        blank = np.diff(terms.indptr) == 0
        if content.texts:
            parts.append(settings.topic_weight * _topics(terms, settings.topics, rng))
        if content.vectors is not None:
            parts.append(settings.vector_weight * smoothed(content.vectors, settings, rng))
            blank &= ~content.vectors.any(1)
        dense = np.hstack(parts)
        dense_names = np.zeros((labels, dense.shape[1]), np.float32)
        if (vectors := content.label_vectors) is not None:
            dense_names[:, -vectors.shape[1] :] = settings.vector_weight * unit_rows(vectors.copy())
        return cls(Rows(terms, dense), Rows(names, dense_names), ngrams, blank)


def _topics(terms: Sparse, count: int, rng: np.random.Generator) -> Floats:
    """Latent semantic analysis, by subspace iteration. Words that are used together then teach each other."""
    sample = terms[rng.permutation(terms.shape[0])[:_SAMPLE]]
    basis = rng.standard_normal((sample.shape[0], count + 10), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(sample @ (sample.T @ basis))[0]
    directions = sample.T @ basis
    variances, turn = np.linalg.eigh(directions.T @ directions)
    # The strongest direction is common to all texts, and is left out.
    kept = np.flatnonzero(variances > 1e-4)[-count - 1 : -1]
    return unit_rows(terms @ (directions @ (turn[:, kept] * variances[kept] ** -0.25)))
