"""Store a half-finished ledger in the current format: python -m tests.live.ledgers.store"""

import gzip
import shutil
import tempfile
from pathlib import Path

from labelsure.live.people import payouts
from labelsure.live.people.assignments import Assignments
from labelsure.live.runner.runner import Runner
from labelsure.live.storage.ledger.schema import REVISION
from tests.live.jobs import Job, truth

if __name__ == "__main__":
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        job = Job(Path(folder), 300)
        for name in "campaign.toml", "held.csv":
            shutil.copy(here / name, folder)
        with job.start() as campaign:
            Assignments(campaign, "ana").bid(0)
            while (status := Runner(campaign).run()).phase != "done" and not status.max_strikes:
                campaign.allow_expert()
                for desk in Assignments(campaign, "ana"), Assignments(campaign, "lead"):
                    for assignment in desk.assignments(300):
                        desk.answer(assignment.task, truth(assignment.task))
            for assignment in (desk := Assignments(campaign, "lead")).assignments(3):
                desk.answer(assignment.task, truth(assignment.task))
            payouts.record(campaign)
        (here / f"{REVISION}.sqlite.gz").write_bytes(gzip.compress(Path(folder, "ledger.sqlite").read_bytes(), mtime=0))
