"""Choosing what a job's router may learn from."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from labelsure.arrays import read_only
from labelsure.errors import InputError
from labelsure.job.content import Content, Vectors
from labelsure.job.prose import is_prose, label_text
from labelsure.job.spec import JobSpec

Texts: TypeAlias = Sequence[str] | bool | None  # by task code; False for none, and else the shown prose
Embeddings: TypeAlias = Vectors | str | Path | None  # by task code, or a model's name or folder


def choose_content(job_spec: JobSpec, texts: Texts, embeddings: Embeddings, *, progress: bool) -> Content | None:
    """Nothing is joined or embedded yet. `progress` is whether to show a model's."""
    given = [texts] if isinstance(texts, Sequence) else []
    columns = given if given or texts is False else _prose_columns(job_spec)
    read = cache(partial(join_columns, columns)) if columns else None
    labels = [label_text(label, job_spec.descriptions.get(label, "")) for label in job_spec.labels]
    if isinstance(embeddings, np.ndarray):
        return Content(read, partial(read_only, embeddings), labels)
    if read is None:
        if embeddings is not None and texts is not False:
            raise InputError(
                f"embeddings names the model {embeddings}, but the tasks hold only ids, and no text to give it. "
                "Give the texts with `texts`, or leave embeddings out."
            )
        return None
    if embeddings is None:
        return Content(read, label_texts=labels)
    return embedded(read, labels, embeddings, progress=progress)


def embedded(read: Callable[[], Sequence[str]], labels: Sequence[str], model: str | Path, *, progress: bool) -> Content:
    """The texts and the labels' words, each with this model's vectors."""

    @cache
    def vectors() -> Vectors:
        from labelsure.embedding import embed

        made = embed(model, [*labels, *read()], progress=progress)
        made[[code for code, text in enumerate(labels) if not text]] = 0
        return read_only(made)

    return Content(read, lambda: vectors()[len(labels) :], labels, lambda: vectors()[: len(labels)])


def model_named(name: str, folder: Path) -> str | Path:
    """A model's folder, from this one, if there is such a folder."""
    path = folder / Path(name).expanduser()
    return path.resolve() if name and path.is_dir() else name


def join_columns(columns: Sequence[Sequence[object]]) -> list[str]:
    if len(columns) == 1:
        return list(map(str, columns[0]))
    return ["\n".join(map(str, filter(None, row))) for row in zip(*columns, strict=True)]


def _prose_columns(job_spec: JobSpec) -> list[Sequence[str]]:
    """The ids count only if they are all that is shown, as in a list of texts."""
    shown = [values for name, values in job_spec.columns.items() if name != job_spec.image]
    return [values for values in shown if (len(shown) == 1 or values != job_spec.tasks) and is_prose(values)]
