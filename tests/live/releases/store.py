"""Store what a release leaves on its users' disks. With that release installed: python store.py VERSION

It uses only the command, so that it runs with any release. The workers are simulated, and so are the people's answers.
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TASKS = 400
SETTINGS = """\
tasks = "tasks.csv"
labels = ["spam", "ham"]
question = "Spam? {text}"
max_error = 0.1
expert = { name = "lead", kind = "person", price = 0.5 }
workers = [
    { name = "small", kind = "simulated", price = 0.001, accuracy = 0.9 },
    { name = "large", kind = "simulated", price = 0.004, accuracy = 0.96 },
]
"""


def labelsure(folder, command, *arguments):
    line = [sys.executable, "-m", "labelsure", command, ".", *arguments]
    ran = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    assert ran.returncode in (0, 3), ran.stderr
    return ran.stdout


def status(folder):
    return json.loads(labelsure(folder, "status", "--json"))


def truth(number):
    return ["spam", "ham"][number % 2]


def send_sheet(folder):
    """Run until the expert is needed, and return their sheet, or None if the job is done."""
    labelsure(folder, "run", "--yes")
    if status(folder)["phase"] == "done":
        return None
    shutil.rmtree(folder / "batches", ignore_errors=True)
    labelsure(folder, "batches")
    [sheet] = (folder / "batches").iterdir()
    return sheet


def return_sheet(folder, sheet, part=slice(None)):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["request"], truth(int(row["question"].split()[-1]))) for row in csv.DictReader(file)]
    with (returned := folder.parent / "returned.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("request", "label"), *rows[part]])
    labelsure(folder, "ingest", returned)


def store(scratch, archive):
    folder = scratch / "job"
    folder.mkdir()
    (folder / "campaign.toml").write_text(SETTINGS)
    (folder / "tasks.csv").write_text(
        "task,text,truth\n" + "".join(f"t{i},message {i},{truth(i)}\n" for i in range(TASKS))
    )

    while (sheet := send_sheet(folder)) and status(folder)["settled"] < TASKS / 4:
        return_sheet(folder, sheet)
    assert sheet, "the job ended in one step; try again"
    labelsure(folder, "batches", "--xlsx")
    return_sheet(folder, sheet, slice(0, None, 3))
    labelsure(folder, "payouts", "-o", "payout-1.csv")
    (folder / "status.json").write_text(labelsure(folder, "status", "--json"))
    shutil.copytree(folder, kept := scratch / "kept" / "halfway", ignore=shutil.ignore_patterns(".locks"))

    while sheet:
        return_sheet(folder, sheet)
        sheet = send_sheet(folder)
    labelsure(folder, "export", "-o", kept.parent / "labels.csv", "--certificate", kept.parent / "certificate.json")
    shutil.make_archive(archive, "xztar", kept.parent)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        store(Path(scratch), str(Path(__file__).with_name(sys.argv[1]).absolute()))
