"""How `label` and `replay` grow with the job, on simulated workers who answer at once."""

import time
from functools import partial

import numpy as np
import polars as pl

from benchmarks import LABELSURE, Case
from labelsure import Worker, label

CLASSES = 3
EXPERT_PRICE = 1
REPLAY = [
    *LABELSURE,
    "replay",
    "answers.csv",
    "--truth",
    "truth.csv",
    "--prices",
    "prices.csv",
    "--json",
    "--seed",
    "0",
]
REPLAY += ["--expert-price", str(EXPERT_PRICE), "--max-error", "0.05"]


def cases(quick):
    tasks = 2_000 if quick else 100_000
    yield Case(
        "label/tasks",
        partial(labelling, 10 * tasks, 12),
        partial(labelling, tasks, 12),
        "a tenth of the tasks",
        time=12,
        aim="100,000 tasks a second, under 1 GB",
    )
    for name, rows, folder in ("frame", 10 * tasks, None), ("folder", 10 * tasks, "job"):
        yield Case(
            f"label/{name}", partial(labelling_a_frame, rows, folder), partial(labelling, rows, 12), "a list of ids"
        )
    workers = tasks // 100
    yield Case(
        "label/sparse-workers",
        partial(labelling, 100 * workers, 10 * workers, 5),
        partial(labelling, 10 * workers, workers, 5),
        "a tenth of the workers, tasks and answers",
        time=12,
        memory=10,
    )
    yield Case(
        "label/sparse-workers-same-answers",
        partial(labelling, 100 * workers, 10 * workers, 5),
        partial(labelling, 100 * workers, workers, 5),
        "a tenth of the workers",
        aim="ratios near 1, since the answers are as many",
    )
    for size, count, runs in ("small", 1_000, 5), ("large", tasks, 20):
        replay, prepare = [*REPLAY, "--runs", str(runs)], partial(write_recording, count)
        alone = [*replay, "--processes", "1"]
        aim = "no slower than one process" if size == "small" else "faster than one process"
        yield Case(f"replay/{size}", replay, alone, "one process", aim=aim, prepare=prepare, repeats=2)
    report = [*REPLAY, "--report", "report.html"]
    yield Case("replay/report", report, REPLAY, "no report", prepare=partial(write_recording, 1_000), repeats=2)


def labelling(*size):
    warm_up()
    return _job(*size)


def labelling_a_frame(rows, folder):
    truth, prices, answer = _crowd(rows, 12, np.random.default_rng(0))
    frame = pl.DataFrame({"text": [f"This is the text of the message number {row}." for row in range(rows)]})

    def by_id(function):
        return lambda tasks: function([task["task"] for task in tasks])

    pool = [Worker(f"w{code}", price, by_id(partial(answer, code))) for code, price in enumerate(prices)]
    job = {"labels": range(CLASSES), "workers": pool, "expert": Worker("expert", EXPERT_PRICE, by_id(truth.take))}
    warm_up()

    def work():
        start = time.perf_counter()
        delivered = label(frame, question="Which kind? {text}", **job, folder=folder, seed=0).frame
        return {"rows a second": len(delivered) / (time.perf_counter() - start)}

    return work


def warm_up():
    """Load the compiled code, which the benchmark of the first run times."""
    _job(2_000, 4)()


def _job(tasks, workers, overlap=None):
    """With `overlap`, each task is open to about that many workers."""
    rng = np.random.default_rng(0)
    truth, prices, answer = _crowd(tasks, workers, rng)
    reach = [None if overlap is None else rng.choice(tasks, tasks * overlap // workers, replace=False) for _ in prices]
    pool = [Worker(f"w{code}", prices[code], partial(answer, code), tasks=reach[code]) for code in range(workers)]
    expert = Worker("expert", EXPERT_PRICE, truth.take)

    def work():
        start = time.perf_counter()
        result = label(range(tasks), labels=range(CLASSES), workers=pool, expert=expert, seed=0)
        delivered = len(result.labels)
        return {"tasks a second": delivered / (time.perf_counter() - start), "cost a task": result.cost / tasks}

    return work


def write_recording(tasks):
    truth, prices, answer = _crowd(tasks, 12, np.random.default_rng(0))
    ids, workers = np.arange(tasks), np.arange(len(prices))
    parts = [pl.DataFrame({"task": ids, "worker": code, "label": answer(code, ids)}) for code in workers]
    pl.concat(parts).write_csv("answers.csv")
    pl.DataFrame({"task": ids, "label": truth}).write_csv("truth.csv")
    pl.DataFrame({"worker": workers, "price": prices}).write_csv("prices.csv")
    warm_up()


def _crowd(tasks, workers, rng):
    truth, hard = rng.integers(CLASSES, size=tasks), rng.random(tasks) < 0.15
    slip_rates = rng.uniform(0.03, 0.25, workers)

    def answer(worker, asked):
        slips = rng.random(len(asked)) < slip_rates[worker] + 0.25 * hard[asked]
        return (truth[asked] + slips * rng.integers(1, CLASSES, len(asked))) % CLASSES

    return truth, rng.uniform(0.002, 0.03, workers).round(4).tolist(), answer
