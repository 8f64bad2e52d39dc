"""With `folder`, a call goes on after a crash, and the commands work on what it leaves."""

import subprocess
import sys
import time
import tomllib
from collections import Counter

import pandas as pd
import pytest

import labelsure
from labelsure import InputError, RunError, Worker
from tests.live.jobs import Job, filled, read_rows, truth, write_rows
from tests.live.jobs import labelsure as command

FRAME = pd.DataFrame({"id": range(1200), "text": [f"message {i % 1000}" for i in range(1200)]})
PROGRAM = """
import sys, pandas as pd
from labelsure import LLM, label
url, folder = sys.argv[1:]
label(
    pd.DataFrame({"id": range(1200), "text": [f"message {i % 1000}" for i in range(1200)]}),
    question="Spam? {text}", labels=["spam", "ham"], max_error=0.1, folder=folder,
    workers=[LLM("small", model="small", base_url=url, input_price=0.15, output_price=0.6)],
    expert=LLM("large", model="large", base_url=url, price=0.01),
)
"""


def certified(folder, *options):
    certificate, labels = folder / "c.json", folder / "labels.csv"
    assert command("export", folder, "-o", labels, "--certificate", certificate, *options).code == 0
    assert command("verify", certificate, labels).code == 0
    return read_rows(labels)


def test_a_call_survives_sigkill_and_buys_again_only_what_was_in_flight(models, tmp_path):
    for calls in 100, 600:
        with subprocess.Popen([sys.executable, "-c", PROGRAM, models.url, tmp_path]) as program:
            while len(models.calls) < calls and program.poll() is None:
                time.sleep(0.005)
            program.kill()
        assert program.returncode == -9
    result = labelsure.label(FRAME, **models, folder=tmp_path)
    assert result.assured
    assert len(models.calls) - len(set(models.calls)) <= 2 * 16  # eight calls at once to each of two models
    assert "1,200 of 1,200 tasks settled" in command("status", tmp_path).text
    rows = certified(tmp_path, "--keep-columns")
    assert [(row["text"], row["label"]) for row in rows] == list(zip(FRAME["text"], result.frame["label"], strict=True))
    calls = len(models.calls)
    again = labelsure.label(FRAME[::-1], **models | {"labels": ["ham", "spam"]}, folder=tmp_path)
    assert (again.labels, again.cost, len(models.calls)) == (result.labels, result.cost, calls)
    assert again.frame["label"].equals(result.frame["label"][::-1])


def test_the_run_command_finishes_a_job_of_llms(models, tmp_path):
    assert not labelsure.label(FRAME, **models, folder=tmp_path, budget=0.3).assured
    settings = tmp_path / "campaign.toml"
    settings.write_text(settings.read_text().replace("budget = 0.3", 'currency = "EUR"'))
    assert command("run", tmp_path, "--yes").code == 0
    assert labelsure.label(FRAME, **models, folder=tmp_path).assured
    assert len(models.calls) == len(set(models.calls))
    assert tomllib.loads(settings.read_text())["currency"] == "EUR"


def test_functions_go_on_after_a_failure_with_their_own_ids_and_labels(tmp_path):
    asked = Counter()

    def worker(name, price, fail_at=10**9):
        def answer(numbers):
            assert asked.total() < fail_at
            asked.update((name, number) for number in numbers)
            return [number % 2 == 0 for number in numbers]

        return Worker(name, price, answer)

    job = {"tasks": range(3000), "labels": [True, False], "expert": worker("lead", 1), "folder": tmp_path}
    with pytest.raises(RunError, match="call again"):
        labelsure.label(**job, workers=[worker("a/b", 0.01, 1000)])
    assert "run the Python program" in command("run", tmp_path).text
    result = labelsure.label(**job, workers=[worker("a/b", 0.01)])
    assert result.labels == {number: number % 2 == 0 for number in range(3000)}
    assert max(asked.values()) == 1
    assert certified(tmp_path)[2]["label"] == "True"


def test_a_person_answers_by_file_between_calls_and_is_paid(models, tmp_path):
    job = models | {"expert": Worker("ana", 0.5, slow=True), "folder": tmp_path}
    while not (result := labelsure.label(FRAME, **job)).assured:
        path = tmp_path / command("batches", tmp_path).text.split(": ")[0]
        assert command("ingest", tmp_path, write_rows(path, filled(path))).code == 0
    assert command("payouts", tmp_path, "-o", tmp_path / "pay.csv").code == 0
    assert float(read_rows(tmp_path / "pay.csv")[0]["amount"]) == result.workers["ana"].cost > 0
    certified(tmp_path)


def test_a_campaign_hands_out_the_requests_that_an_earlier_program_left_open(tmp_path):
    job = {"tasks": ["message 1", "message 2"], "labels": ["spam", "ham"], "workers": [], "expert": Worker("me", 1)}
    first = labelsure.Campaign(**job, folder=tmp_path)
    first.ask()
    first.tell("me", ["message 1"], [truth(1)])
    first.close()
    second = labelsure.Campaign(**job, folder=tmp_path)
    assert [request.tasks for request in second.ask()] == [["message 2"]]
    assert second.ask() == []


@pytest.mark.parametrize(
    "change",
    [
        {"tasks": FRAME[:29]},
        {"tasks": FRAME[:30].assign(text="message 1")},
        {"question": "Rude? {text}"},
        {"max_error": 0.2},
    ],
)
def test_another_job_is_refused_and_the_folder_stays_as_it_was(models, tmp_path, change):
    labelsure.label(FRAME[:30], **models, folder=tmp_path)
    settings, calls = (tmp_path / "campaign.toml").read_text(), len(models.calls)
    with pytest.raises(InputError, match="changed since"):
        labelsure.label(**{"tasks": FRAME[:30]} | models | change, folder=tmp_path)
    assert ((tmp_path / "campaign.toml").read_text(), len(models.calls)) == (settings, calls)


def test_a_campaign_that_a_person_wrote_is_not_written_over(models, tmp_path):
    Job(tmp_path)
    with pytest.raises(InputError, match="with a tasks file"):
        labelsure.label(FRAME, **models, folder=tmp_path)


def test_two_programs_cannot_call_the_same_functions_at_once(tmp_path):
    def answer(tasks):
        with pytest.raises(InputError, match="Another program"):
            labelsure.label(**job)
        return [0] * len(tasks)

    job = {"tasks": [1, 2], "labels": [0, 1], "workers": [], "expert": Worker("lead", 1, answer), "folder": tmp_path}
    assert labelsure.label(**job).cost == 2
