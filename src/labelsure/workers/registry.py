"""The kinds of worker. Another package adds one as an entry point in the group `labelsure.workers`."""

from pkgutil import resolve_name
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, ValidationInfo

from labelsure.errors import InputError
from labelsure.workers import specs
from labelsure.workers.base import Connector, Context, PolledConnector


class Kind(NamedTuple):
    """`connector` is written "module:class", and is imported only when a worker is called. People have none."""

    spec: type[specs.WorkerSpec]
    connector: str | None = None


KINDS = {
    "person": Kind(specs.Person),
    "llm": Kind(specs.Llm, "labelsure.workers.llm.connector:LlmConnector"),
    "function": Kind(specs.Function, "labelsure.workers.function:NamedFunctionConnector"),
    "python": Kind(specs.Python),
    "label-studio": Kind(specs.LabelStudio, "labelsure.workers.label_studio:Project"),
    "simulated": Kind(specs.Simulated, "labelsure.workers.simulated:SimulatedConnector"),
}


def connect(spec: specs.WorkerSpec, context: Context) -> Connector | PolledConnector | None:
    name = _kind(spec.kind).connector
    return resolve_name(name)(spec, context) if name else None


def _kind(name: object) -> Kind:
    if isinstance(name, str) and name in KINDS:
        return KINDS[name]
    from importlib.metadata import entry_points  # slow, and only for another package's kinds

    added = {point.name: point for point in entry_points(group="labelsure.workers")}
    if not isinstance(name, str) or name not in added:
        choices = ", ".join(f'"{kind}"' for kind in (*KINDS, *added) if kind != "python")
        raise InputError(("add" if name is None else "no such kind. Write") + f" kind = one of {choices}")
    kind: Kind = added[name].load()
    return kind


def _as_its_kind(section: Any, info: ValidationInfo) -> Any:
    if not isinstance(section, dict):
        return section
    return _kind(section.get("kind")).spec.model_validate(section, context=info.context)


Spec = Annotated[specs.WorkerSpec, BeforeValidator(_as_its_kind)]
