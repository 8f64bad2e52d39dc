"""Label data with LLMs and people to an assured error rate, at the lowest cost."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from labelsure.errors import InputError, LabelsureError, RunError
from labelsure.job.worker import Answer, Request, Worker

if TYPE_CHECKING:
    from labelsure.api.aggregation import aggregate
    from labelsure.api.campaign import Campaign
    from labelsure.api.labelling import label
    from labelsure.api.workers import LLM
    from labelsure.results.result import Result

__all__ = [
    "LLM",
    "Answer",
    "Campaign",
    "InputError",
    "LabelsureError",
    "Request",
    "Result",
    "RunError",
    "Worker",
    "aggregate",
    "label",
]

# Imported on use, so that `labelsure --help` and `status` do not wait for NumPy.
_MODULES = {
    "aggregate": "api.aggregation",
    "LLM": "api.workers",
    "Campaign": "api.campaign",
    "label": "api.labelling",
    "Result": "results.result",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'labelsure' has no attribute {name!r}")
    return getattr(import_module(f"labelsure.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
