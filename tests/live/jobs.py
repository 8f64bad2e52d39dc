"""Campaign folders for tests, and the commands as a user runs them."""

import csv
import io
import json
import random
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from labelsure import cli
from labelsure.live.campaign import LiveCampaign

LABELS = ["spam", "ham"]


def truth(number):
    return LABELS[number % 2]


def opinion(name, number, accuracy=0.95):
    return truth(number + (random.Random(f"{name} {number}").random() > accuracy))


def person(name, price=0.05, **more):
    return {"name": name, "kind": "person", "price": price, **more}


def simulated(name, price=0.001, **more):
    return {"name": name, "kind": "simulated", "price": price, **more}


def llm(name, url, price=0.001, **more):
    return {"name": name, "kind": "llm", "base_url": f"{url}/v1", "model": name, "price": price, **more}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {toml(item)}' for key, item in value.items() if item is not None) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


class Ran(NamedTuple):
    code: int
    text: str


def labelsure(*arguments):
    output = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with (
        patch.object(sys, "argv", ["labelsure", *map(str, arguments)]),
        redirect_stdout(output),
        redirect_stderr(output),
    ):
        try:
            cli.main()
        except SystemExit as end:
            return Ran(end.code or 0, output.buffer.getvalue().decode())


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def filled(path, label_of=truth):
    """The rows of a batch file, answered."""
    return [row | {"label": label_of(int(row["question"].split()[-1]))} for row in read_rows(path)]


class Job:
    """Task t7 is "message 7". Unless they are given, the expert and one good worker are simulated."""

    def __init__(self, folder, count=600, **settings):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        rows = [{"task": f"t{i}", "text": f"message {i}", "truth": truth(i), "note": "private"} for i in range(count)]
        write_rows(folder / "tasks.csv", rows)
        self.settings = {"tasks": "tasks.csv", "labels": LABELS, "question": "Spam? {text}", "max_error": 0.1}
        self.edit(**{"expert": simulated("lead", 0.5), "workers": [simulated("model", accuracy=0.98)], **settings})

    def edit(self, **settings):
        self.settings |= settings
        lines = [f"{key} = {toml(value)}\n" for key, value in self.settings.items() if value is not None]
        (self.folder / "campaign.toml").write_text("".join(lines), encoding="utf-8")

    def __call__(self, command, *arguments):
        return labelsure(command, self.folder, *arguments)

    def status(self):
        return json.loads(self("status", "--json").text)

    def worker(self, name):
        return next(worker for worker in self.status()["workers"] if worker["name"] == name)

    def start(self):
        return LiveCampaign.start(self.folder)

    def answers(self):
        with LiveCampaign.open(self.folder) as campaign:
            return campaign.result().answers

    def batches(self):
        """Each waiting person's file, by name."""
        lines = [line.split(": ") for line in self("batches").text.splitlines() if " open for " in line]
        return {line[1].split(" open for ")[1].split(" (")[0]: self.folder / line[0] for line in lines}

    def finish_by_file(self):
        """Have people answer until the job is done, and return the number of round trips."""
        trips = 0
        while (ran := self("run", "--yes")).code:
            assert "Waiting for" in ran.text, ran.text
            trips += 1
            for name, path in self.batches().items():
                accuracy = 1 if name in self.settings["expert"].get("team", ["lead"]) else 0.95
                answered = filled(path, lambda number: opinion(name, number, accuracy))  # noqa: B023 - used at once
                assert self("ingest", write_rows(path, answered)).code == 0
        return trips

    def certify(self):
        """Export, check that the certificate holds, and return its file and that of the labels."""
        certificate, labels = self.folder / "certificate.json", self.folder / "labels.csv"
        exported = self("export", "-o", labels, "--certificate", certificate)
        assert exported.code == 0, exported.text
        verified = labelsure("verify", certificate, labels)
        assert verified.code == 0, verified.text
        return certificate, labels
