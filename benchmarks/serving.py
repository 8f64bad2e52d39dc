"""200 simulated workers at once on `labelsure serve`, for the first 40 seconds of a job, refits included.

The mean rate also counts the ends of rounds, when most workers have no task.
"""

import atexit
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import Case

WORKERS = 200
SECONDS = 40
AIM = "300 answers a second, and 99% of them within 250 ms"


def cases(quick):
    tasks, seconds = (300, 3) if quick else (50_000, SECONDS)
    for ledger in "sqlite", "postgresql":
        # Flat out, all 200 are always in the queue. Paced, each takes 0.2 s over a task, on average.
        for pace, seconds_each in ("flat-out", 0), ("paced", 0.2):
            yield Case(
                f"serve/{ledger}/{pace}", partial(serve, ledger, tasks, seconds, seconds_each), aim=AIM, prepare=warm_up
            )


def warm_up():
    """Compile the router, which only a first run ever does."""
    from tests.live.jobs import Job

    Job(Path("warm-up"))("run")


def serve(ledger, tasks, seconds, seconds_each):
    import numpy as np

    from tests.live import postgres
    from tests.live.jobs import Job
    from tests.web.crowd import Crowd
    from tests.web.serving import connect, in_process

    atexit.register((stack := ExitStack()).close)
    database = stack.enter_context(postgres.server())() if ledger == "postgresql" else None
    job = Job(Path("job"), tasks, workers=[], max_error=0.03, budget=10 * tasks, database=database)
    _, line = stack.enter_context(in_process(job))
    crowd = Crowd(stack.enter_context(connect(line.split()[-1])), WORKERS)

    def work():
        crowd.work(seconds_each, seconds)
        sent, confirmed = np.array(crowd.times).T
        median, slow = 1000 * np.percentile(confirmed - sent, [50, 99])
        busiest = (np.searchsorted(confirmed, confirmed + 5) - np.arange(len(confirmed))).max() / 5
        return {
            "answers": len(sent),
            "answers a second": len(sent) / (confirmed[-1] - sent.min()),
            "in the busiest 5 s": busiest,
            "median ms": median,
            "99th percentile ms": slow,
        }

    return work
