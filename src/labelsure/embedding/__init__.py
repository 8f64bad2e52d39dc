"""Vectors of texts, from a model that runs on this machine. Only the model's name is ever sent anywhere."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from labelsure.embedding.cache import VectorCache
from labelsure.embedding.model import Model, find_model
from labelsure.errors import needs_extra
from labelsure.job.content import Vectors

__all__ = ["embed"]

_AT_ONCE = 256  # texts; no more work than this is lost in a crash


def embed(model: str | Path, texts: Sequence[str], *, progress: bool = False) -> Vectors:
    """A vector of length 1 for each text. `model` is a folder, or a name on the Hugging Face Hub."""
    found, distinct = find_model(model), sorted(dict.fromkeys(texts), key=len)
    with closing(VectorCache(found.fingerprint)) as cache:
        text_to_vector = cache.get(distinct)
        if new := [text for text in distinct if text not in text_to_vector]:
            text_to_vector |= _encode(found, new, cache, progress)
    return np.array([text_to_vector[text] for text in texts], np.float32)


def _encode(model: Model, texts: list[str], cache: VectorCache, progress: bool) -> dict[str, Vectors]:
    with needs_extra("embed"):
        from tqdm import tqdm

        from labelsure.embedding.encoder import Encoder
    encoder = Encoder(model)
    text_to_vector: dict[str, Vectors] = {}
    with tqdm(desc="Embedding", total=len(texts), unit=" texts", disable=not progress) as bar:
        for end in range(len(texts), 0, -_AT_ONCE):  # the longest first, so that the time left is not understated
            part = texts[max(0, end - _AT_ONCE) : end]
            made = dict(zip(part, encoder.encode(part), strict=True))
            cache.put(made)
            text_to_vector |= made
            bar.update(len(part))
    return text_to_vector
