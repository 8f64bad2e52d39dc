"""Store a half-finished ledger in the current format: python -m tests.live.ledgers.store"""

import gzip
import shutil
import tempfile
from pathlib import Path

from labelsure.live import payouts
from labelsure.live.desk import Desk
from labelsure.live.ledger.schema import REVISION
from labelsure.live.runner import Runner
from tests.live.jobs import Job, truth

if __name__ == "__main__":
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        job = Job(Path(folder), 300)
        for name in "campaign.toml", "held.csv":
            shutil.copy(here / name, folder)
        with job.start() as campaign:
            Desk(campaign, "ana").bid(0)
            while (status := Runner(campaign).run()).phase != "done" and not status.max_strikes:
                campaign.allow_expert()
                for desk in Desk(campaign, "ana"), Desk(campaign, "lead"):
                    for assignment in desk.assignments(300):
                        desk.answer(assignment.task, truth(assignment.task))
            for assignment in (desk := Desk(campaign, "lead")).assignments(3):
                desk.answer(assignment.task, truth(assignment.task))
            payouts.record(campaign)
        (here / f"{REVISION}.sqlite.gz").write_bytes(gzip.compress(Path(folder, "ledger.sqlite").read_bytes(), mtime=0))
