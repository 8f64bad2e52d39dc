"""What a replayed job's router may learn from."""

import sys
from collections.abc import Sequence
from pathlib import Path

from labelsure import tables
from labelsure.embedding import embed
from labelsure.errors import InputError
from labelsure.job.content import Content
from labelsure.job.vectors import is_vector_file, read_vectors
from labelsure.live.config.content import join_columns, model_named


def recorded_content(
    tasks: tables.Source, truth: tables.Truth, options: tables.ReadOptions, names: Sequence[str], embeddings: str | None
) -> tuple[Content, list[str]]:
    """The content of the truth's tasks, and a note on what it is. Any model is run now, once for all the runs."""
    columns, places, rows = tables.read_texts(tasks, truth, options, names)
    texts, vectors = join_columns(list(columns.values())) if columns else None, None
    if embeddings and is_vector_file(embeddings):
        vectors = read_vectors(Path(embeddings), rows)[places]
    elif texts is None:
        raise InputError("No column of the tasks holds text. Name one with --text-column, or leave out --tasks.")
    elif embeddings:
        vectors = embed(model_named(embeddings, Path()), texts, progress=sys.stderr.isatty())
    read = [f"the text under {tables.listed(list(columns))}"] * bool(columns)
    read += [f"the vectors of {embeddings}"] * bool(embeddings)
    return Content.of(texts, vectors), [f"A policy may learn from {' and '.join(read)}."]
