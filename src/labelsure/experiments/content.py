"""What a replayed job's router may learn from."""

import sys
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from labelsure import tables
from labelsure.errors import InputError
from labelsure.job.content import Content
from labelsure.job.prose import label_text
from labelsure.job.vectors import is_vector_file, read_vectors
from labelsure.live.config.content import embedded, join_columns, model_named


class RecordedTasks(NamedTuple):
    source: tables.Source
    options: tables.ReadOptions
    columns: Sequence[str] = ()
    embeddings: str | None = None

    def content(self, truth: tables.Truth, labels: Sequence[Hashable]) -> tuple[Content, list[str]]:
        """The content of the truth's tasks, and a note on what it is. Any model is run now, once for all the runs."""
        columns, places, rows = tables.read_texts(self.source, truth, self.options, self.columns)
        texts, label_texts = join_columns(list(columns.values())), list(map(label_text, labels))
        embeddings, vectors, label_vectors = self.embeddings, None, None
        if embeddings and is_vector_file(embeddings):
            vectors = read_vectors(Path(embeddings), rows)[places]
        elif not texts:
            raise InputError("No column of the tasks holds text. Name one with --text-column, or leave out --tasks.")
        elif embeddings:
            made = embedded(lambda: texts, label_texts, model_named(embeddings, Path()), progress=sys.stderr.isatty())
            vectors, label_vectors = made.vectors, made.label_vectors
        read = [f"the text under {tables.listed(list(columns))}"] * bool(columns)
        read += [f"the vectors of {embeddings}"] * bool(embeddings)
        note = f"A policy may learn from {' and '.join(read)}."
        return Content.of(texts or None, vectors, label_texts, label_vectors), [note]
