"""Measuring one side of a case in a fresh process."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from benchmarks import Case

_HERE = Path(__file__).resolve().parent
_TIMED = "timed.json"  # where a function's process leaves the figures of the work alone


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu: float
    megabytes: float  # the peak of the largest process, set-up included
    figures: dict = field(default_factory=dict)


def measure(module: str, case: Case, part: str, quick: bool, folder: Path) -> Measurement:
    """`part` is "prepare", "ours" or "peer". Raises CalledProcessError if it fails."""
    command = getattr(case, part)
    if callable(command):
        command = [sys.executable, "-m", __name__, module, case.name, part, str(quick)]
    environment = {**os.environ, **case.environment}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [environment.get("PYTHONPATH"), str(_HERE.parent)]))
    done = subprocess.run(
        [sys.executable, "-I", _HERE / "stopwatch.py", *command],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    )
    figures, timed = json.loads(done.stdout), folder / _TIMED
    if timed.exists():
        figures |= json.loads(timed.read_text())
        timed.unlink()
    return Measurement(**figures)


def _run_here(module: str, name: str, part: str, quick: str) -> None:
    case = next(case for case in import_module(module).cases(quick == "True") if case.name == name)
    timed = Path(_TIMED).resolve()
    work = getattr(case, part)()
    if part != "prepare":
        start, cpu = time.perf_counter(), time.process_time()
        figures = work()
        times = {"seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu}
        timed.write_text(json.dumps(times | {"figures": figures if isinstance(figures, dict) else {}}, default=float))


if __name__ == "__main__":
    _run_here(*sys.argv[1:])
