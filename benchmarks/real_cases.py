"""One run on each recorded job in the folder that the variable LABELSURE_CASES names."""

import os
from functools import partial
from importlib import import_module
from pathlib import Path

from benchmarks import Case
from benchmarks.bill.jobs import Job, job_names
from benchmarks.labelling import warm_up


def cases(quick):
    if folder := os.environ.get("LABELSURE_CASES"):
        folder = Path(folder).resolve()
        names = job_names(folder)
        for name in (
            [min(names, key=lambda name: (folder / name / "answers.csv.gz").stat().st_size)] if quick else names
        ):
            yield Case(
                f"real/{name}",
                partial(ours, folder, name),
                partial(peer, folder, name),
                "crowd-kit and BARGAIN",
                aim="under 2 s, and faster than the peer from 10,000 tasks",
                environment={"LABELSURE_CASES": str(folder)},
            )


def ours(folder, name):
    job = Job.read(folder, name)
    figures = {"tasks": len(job.truth), "workers": len(job.replies)}
    warm_up()
    return lambda: figures | {"cost": job.run_labelsure(1).cost}


def peer(folder, name):
    from benchmarks.bill.peers import families, pricer

    import_module("crowdkit.aggregation")
    job = Job.read(folder, name)
    lightest = families(job)["bargain"][0]
    return lambda: {"cost": pricer(job)(lightest, 0)}
