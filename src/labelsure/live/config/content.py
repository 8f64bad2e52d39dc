"""Choosing what a job's router may learn from."""

from collections.abc import Sequence
from functools import partial

from labelsure.arrays import read_only
from labelsure.job.content import Content, Vectors
from labelsure.job.prose import is_prose
from labelsure.job.spec import JobSpec


def choose_content(job_spec: JobSpec, texts: Sequence[str] | bool | None, vectors: Vectors | None) -> Content | None:
    """All is by task code. Unless `texts` are given, or False, they are the shown columns that hold prose."""
    given = [texts] if isinstance(texts, Sequence) else []
    columns = given if given or texts is False else _prose_columns(job_spec)
    read = partial(join_columns, columns) if columns else None
    if vectors is not None:
        return Content(read, partial(read_only, vectors))
    return Content(read) if read else None


def join_columns(columns: Sequence[Sequence[object]]) -> list[str]:
    if len(columns) == 1:
        return list(map(str, columns[0]))
    return ["\n".join(map(str, filter(None, row))) for row in zip(*columns, strict=True)]


def _prose_columns(job_spec: JobSpec) -> list[Sequence[str]]:
    """The ids count only if they are all that is shown, as in a list of texts."""
    shown = [values for name, values in job_spec.columns.items() if name != job_spec.image]
    return [values for values in shown if (len(shown) == 1 or values != job_spec.tasks) and is_prose(values)]
