"""Times, peak memory and bills, each beside a peer from the same run. See `python -m benchmarks --help`.

To add cases, add a file here with a function `cases(quick)` that yields `Case`s, smaller ones if `quick`. It must be
cheap: make inputs in a case's `prepare` or in a side, and import peers inside a side.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

LABELSURE = [sys.executable, "-m", "labelsure"]

# A side is a command, timed as a whole process, or a function that sets up (and warms up) and then returns the work
# to time. That work may return further figures to print, as a dict by name.
Side = Sequence[str] | Callable[[], Callable[[], object]]


@dataclass(frozen=True)
class Case:
    """`prepare` and each side run in a fresh process, all in the same new folder."""

    name: str  # such as "aggregate/files"; any start of it selects the case
    ours: Side
    peer: Side | None = None
    peer_name: str = ""
    time: float | None = None  # target: the most that ours may take, as a multiple of the peer's time
    memory: float | None = None  # likewise, for peak memory
    aim: str = ""  # any other target, in words
    prepare: Callable[[], object] | None = None
    repeats: int = 1  # the fastest counts
    environment: Mapping[str, str] = field(default_factory=dict)
