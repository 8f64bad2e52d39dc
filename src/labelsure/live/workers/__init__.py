"""The workers that a runner calls by itself: LLMs, Python functions and simulated ones."""

from pathlib import Path

from labelsure.live.config import Config
from labelsure.live.inputs import task_options
from labelsure.live.specs import Function, Llm, Simulated
from labelsure.live.terms import Terms
from labelsure.live.workers.base import Failure, Machine, Problem, Reply, UnreachableError
from labelsure.live.workers.local import FunctionWorker, SimulatedWorker

__all__ = ["Failure", "Machine", "MachineSpec", "Problem", "Reply", "UnreachableError", "make_machine"]

MachineSpec = Llm | Function | Simulated


def make_machine(spec: MachineSpec, folder: Path, config: Config, terms: Terms) -> Machine:
    if isinstance(spec, Function):
        return FunctionWorker(spec, folder, terms)
    if isinstance(spec, Simulated):
        return SimulatedWorker(spec, folder / config.tasks, terms, task_options(config))
    from labelsure.live.workers.llm import LlmWorker  # only LLMs need the HTTP client

    return LlmWorker(spec, folder, terms)
