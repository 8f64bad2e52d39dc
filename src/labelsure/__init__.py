"""Label data with LLMs and people to an assured error rate, at the lowest cost."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from labelsure.errors import InputError, LabelsureError, RunError
from labelsure.worker import Answer, Request, Worker

if TYPE_CHECKING:
    from labelsure.aggregation import aggregate
    from labelsure.campaign import Campaign
    from labelsure.labelling import label
    from labelsure.result import Result

__all__ = [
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
_MODULES = {"aggregate": "aggregation", "Campaign": "campaign", "label": "labelling", "Result": "result"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'labelsure' has no attribute {name!r}")
    return getattr(import_module(f"labelsure.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
