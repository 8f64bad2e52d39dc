"""A study, as JSON."""

import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np

from labelsure.experiments.records import Run, Series, Study
from labelsure.report.summary import typical_workers


def to_json(study: Study) -> str:
    document = {
        "tasks": study.tasks,
        "classes": study.labels,
        "expert_alone": study.expert_alone,
        "all_answers": study.all_answers,
        "notes": list(study.notes),
        "policies": [_series(study, series) for series in study.series],
    }
    return json.dumps(document, indent=2, allow_nan=False)


def _series(study: Study, series: Series) -> dict[str, Any]:
    columns = asdict(typical_workers(study, series))
    return {
        "name": series.policy,
        **asdict(series.target),
        "allowed": series.target.allowed(study.tasks),
        "runs": [_run(run) for run in series.runs],
        "workers": [
            {"name": study.workers[worker], **{name: _finite(column[worker]) for name, column in columns.items()}}
            for worker in np.flatnonzero(columns["answers"]).tolist()
        ],
    }


def _run(run: Run) -> dict[str, Any]:
    return {
        "cost": run.cost,
        "wrong": run.wrong,
        "assured": run.assured,
        "remark": run.remark,
        "bill": dict(run.bill),
        "expert_answers": run.expert_answers,
        **{name: _finite(value) for name, value in run.figures.items()},
    }


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
