"""The `texts` and `embeddings` that campaign.toml names, and the files in which a program's are kept."""

import json
import sys
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from labelsure import tables
from labelsure.arrays import Ints
from labelsure.errors import InputError
from labelsure.job.content import Content
from labelsure.job.spec import JobSpec
from labelsure.job.vectors import is_vector_file, read_vectors
from labelsure.live.config.content import Embeddings, Texts, choose_content, join_columns, model_named
from labelsure.live.config.folder import KEPT_EMBEDDINGS, KEPT_TEXTS, replacing
from labelsure.live.config.settings import Config
from labelsure.live.config.tasks_file import locate_rows, read_rows


def read_content(folder: Path, config: Config, job_spec: JobSpec) -> Content | None:
    """A file has an entry for each row of the tasks file, in the order that those have now."""
    places = cache(partial(_places, folder, config, job_spec))
    texts: Texts = config.texts
    if isinstance(config.texts, str) and config.texts.endswith(".json"):
        texts = _read_texts(folder / config.texts, *places())
    elif isinstance(config.texts, str | list):
        texts = _read_columns(
            folder, config, job_spec, [config.texts] if isinstance(config.texts, str) else config.texts
        )
    embeddings: Embeddings = None
    if config.embeddings and is_vector_file(config.embeddings):
        count, first = places()
        embeddings = read_vectors(folder / config.embeddings, count)[first]
    elif config.embeddings:
        embeddings = model_named(config.embeddings, folder)
    return choose_content(job_spec, texts, embeddings, progress=sys.stderr.isatty())


def keep_content(folder: Path, job_spec: JobSpec, texts: Texts, embeddings: Embeddings) -> dict[str, object]:
    """Write what a program gave, and return the keys of campaign.toml that stand for it."""
    keys: dict[str, object] = {
        "texts": texts,
        "embeddings": str(embeddings) if isinstance(embeddings, Path) else embeddings,
    }
    if isinstance(texts, Sequence):
        with replacing(folder / KEPT_TEXTS) as file:
            file.write(json.dumps(job_spec.ids.per_row(np.array(texts, object)).tolist()).encode())
        keys["texts"] = KEPT_TEXTS
    if isinstance(embeddings, np.ndarray):
        with replacing(folder / KEPT_EMBEDDINGS) as file:
            np.save(file, job_spec.ids.per_row(embeddings))
        keys["embeddings"] = KEPT_EMBEDDINGS
    return keys


def _places(folder: Path, config: Config, job_spec: JobSpec) -> tuple[int, Ints]:
    """How many rows there are, and which is each task's first."""
    if config.tasks is None:
        return len(job_spec.ids.rows), job_spec.ids.first_rows
    frame, places = locate_rows(folder, config, job_spec)
    return len(frame), places[job_spec.ids.first_rows]


def _read_columns(folder: Path, config: Config, job_spec: JobSpec, names: list[str]) -> list[str]:
    frame, columns = read_rows(folder, config, job_spec)[job_spec.ids.first_rows], []
    for name in names:
        if (column := tables.find_column(frame, name)) is None:
            raise InputError(f"texts names {name!r}, but the tasks' columns are {frame.columns}. Name one of those.")
        columns.append(column.fill_null("").to_list())
    return join_columns(columns)


def _read_texts(path: Path, count: int, first: Ints) -> list[str]:
    try:
        texts = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the texts in {path}: {error}. Mend it, or take out the key texts.") from None
    if not (isinstance(texts, list) and len(texts) == count and all(isinstance(text, str | None) for text in texts)):
        raise InputError(f"{path} must hold a list of {count:,} texts, one for each task, in their order.")
    return [texts[row] or "" for row in first.tolist()]
