"""What a user waits for before any work is done."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from benchmarks import LABELSURE, Case

CROWD_KIT = [sys.executable, "-c", "import crowdkit.aggregation"]


def cases(quick):
    for name, command in [("help", [*LABELSURE, "--help"]), ("import", [sys.executable, "-c", "import labelsure"])]:
        yield Case(f"startup/{name}", command, CROWD_KIT, "import crowdkit.aggregation", time=0.5, repeats=5)
    demo = [*LABELSURE, "demo"]
    yield Case(
        "startup/first-run",
        demo,
        demo,
        "the second run",
        aim="under 15 s, and only the first run compiles",
        prepare=install_read_only,
        environment={"PYTHONPATH": "site", "XDG_CACHE_HOME": "cache", "HOME": "."},
    )


def install_read_only():
    """Copy the package without its caches. A file in each cache folder's place stops even root from writing one."""
    source = Path(find_spec("labelsure").origin).parent
    copy = shutil.copytree(source, Path("site", "labelsure"), ignore=shutil.ignore_patterns("__pycache__"))
    for folder in {module.parent for module in copy.rglob("*.py")}:
        (folder / "__pycache__").touch()
