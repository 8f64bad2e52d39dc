"""200 simulated workers at once on `labelsure serve`, from the first task to the end of the job, refits included."""

import atexit
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import Case

WORKERS = 200
AIM = "300 answers a second, and 99% of them within 250 ms"


def cases(quick):
    tasks = 500 if quick else 10_000
    for ledger in "sqlite", "postgresql":
        # Flat out, all 200 are always in the queue. Paced, they offer at most 500 answers a second.
        for pace, seconds_each in ("flat-out", 0), ("paced", 0.4):
            yield Case(f"serve/{ledger}/{pace}", partial(serve, ledger, tasks, seconds_each), aim=AIM, prepare=warm_up)


def warm_up():
    """Compile the router, which only a first run ever does."""
    from tests.live.jobs import Job

    Job(Path("warm-up"))("run")


def serve(ledger, tasks, seconds_each):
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
        start = time.perf_counter()
        crowd.work(seconds_each)
        median, slow = 1000 * np.percentile(crowd.seconds, [50, 99])
        rate = len(crowd.seconds) / (time.perf_counter() - start)
        return {
            "answers": len(crowd.seconds),
            "answers a second": rate,
            "median ms": median,
            "99th percentile ms": slow,
        }

    return work
