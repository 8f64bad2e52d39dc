"""Texts as TF-IDF weights of words, word pairs and character n-grams, in any script.

A text's weights are the product of two sparse matrices: texts by terms (words and pairs), and terms by features. So a
word's character n-grams are kept once, which takes a sixth of the time and memory of keeping them for each text.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from labelsure.arrays import Floats, Ints
from labelsure.models.grouping import numbered
from labelsure.models.text.settings import TextSettings
from labelsure.models.text.sparse_rows import Sparse

# In scripts that put no space between words, or many endings on one, each letter with its marks counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = rf"[\w--{_UNSPACED}]+|\S\p{{M}}*"
_AT_ONCE = 100_000  # texts; bounds the memory


class Ngrams(NamedTuple):
    terms: Sparse  # [text, term]; each row has length 1
    features: Sparse  # [term, feature]

    @classmethod
    def of(cls, texts: Sequence[str], limit: int, settings: TextSettings) -> "Ngrams":
        """Keep at most `limit` words, pairs and character n-grams each: the most common."""
        vocabulary, words, owners = _words(texts, settings.max_characters)
        counts, kept = _counts(owners, words, len(texts), limit, 1)  # a word that is used once still has n-grams
        within = owners[1:] == owners[:-1]
        pairs = (words[:-1].astype(np.int64) * len(vocabulary) + words[1:])[within]
        pair_counts, _ = _counts(owners[1:][within], _numbered(pl.Series(pairs))[1], len(texts), limit, 2)

        terms = sparse.hstack([counts, pair_counts], "csr")
        used = np.bincount(terms.indices, minlength=terms.shape[1])
        weights = _idf(used, len(texts), settings)
        weights[len(kept) :] *= settings.pair_weight
        terms.data = (1 + np.log(terms.data)) * weights[terms.indices]

        grams = _character_ngrams(vocabulary.gather(kept), terms.shape[1], limit)
        grams.data = _idf((grams.T @ used).clip(max=len(texts)), len(texts), settings)[grams.indices]
        own = sparse.eye_array(terms.shape[1], dtype=np.float32, format="csr")
        features = sparse.hstack([own, _unit_rows(grams) * np.float32(settings.character_weight)], "csr")
        return cls(_unit_rows(terms), features)


def _words(texts: Sequence[str], characters: int) -> tuple[pl.Series, Ints, Ints]:
    """The distinct words, and for each word of each text its place among them and the text's number."""
    parts = []
    for start in range(0, len(texts), _AT_ONCE):
        # Python's text can hold half a character, which Polars would refuse.
        cut = pl.Series([text[:characters].encode(errors="replace") for text in texts[start : start + _AT_ONCE]])
        parts.append(cut.cast(pl.String).str.normalize("NFKC").str.to_lowercase().str.extract_all(_WORD))
    lists = pl.concat(parts)
    words = lists.filter(lists.list.len() > 0).explode()
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), lists.list.len().to_numpy())
    first, numbers = _numbered(words)
    return words.gather(first), numbers, owners


def _character_ngrams(words: pl.Series, terms: int, limit: int) -> Sparse:
    """As [term, n-gram], where the words are the first terms. All digits are alike, so that a number's form shows."""
    padded = pl.DataFrame({"word": " " + words.str.replace_all(r"\d", "0") + " "}).with_row_index()
    word = pl.col("word")
    grams = pl.concat(
        padded.filter(word.str.len_chars() >= size)
        .with_columns(start=pl.int_ranges((word.str.len_chars() - size + 1).clip(upper_bound=30)))
        .explode("start")
        .select("index", word.str.slice("start", size))
        for size in (3, 4)
    )
    return _counts(grams["index"].to_numpy(), _numbered(grams["word"])[1], terms, limit, 2)[0]


def _numbered(values: pl.Series) -> tuple[Ints, Ints]:
    return numbered(values.hash().to_numpy(writable=True))


def _counts(rows: Ints, columns: Ints, height: int, limit: int, least: int) -> tuple[Sparse, Ints]:
    """How often each row has each of the `limit` most common columns that occur `least` times, and those columns."""
    totals = np.bincount(columns)
    kept = np.argsort(-totals, kind="stable")[: min(limit, np.count_nonzero(totals >= least))]
    places = np.full(len(totals), -1, np.int32)
    places[kept] = np.arange(len(kept))
    places = places[columns]
    cells = rows[places >= 0].astype(np.int32), places[places >= 0]
    return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (height, len(kept))), kept


def _idf(used: Ints, texts: int, settings: TextSettings) -> Floats:
    return np.asarray((np.log(texts / used) + 0.5) ** settings.idf_power, np.float32)


def _unit_rows(matrix: Sparse) -> Sparse:
    lengths = np.sqrt(matrix.power(2) @ np.ones(matrix.shape[1], np.float32))
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return matrix
