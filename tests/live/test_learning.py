"""The real router learns from text in a campaign, where each `run` is a restart."""

import numpy as np

from labelsure import Worker, label
from tests.api.texts import LABELS, numbered_messages
from tests.live.jobs import Job, person, simulated, truth, write_rows

TASKS = 2000
ALONE = TASKS * 0.5


class ProgramsJob(Job):
    def __init__(self, folder):
        self.folder, self.settings = folder, {"expert": {}}


def with_text(job):
    rows = [{"task": f"t{i}", "text": text, "truth": truth(i)} for i, text in enumerate(numbered_messages(TASKS))]
    write_rows(job.folder / "tasks.csv", rows)
    return job


def test_a_person_alone_fills_in_few_sheets(tmp_path):
    job = with_text(Job(tmp_path, expert=person("lead", 0.5), workers=[]))
    assert job.finish_by_file() <= 10
    job.certify()
    status = job.status()
    assert status["spent"] < 0.25 * ALONE
    assert status["by_text"]["expert_cost"] == ALONE - status["spent"]


def test_the_commands_go_on_with_a_programs_vectors(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(TASKS, 4)) + 8 * (np.arange(TASKS)[:, None] % 2 - 0.5)
    expert = Worker("lead", price=0.5, slow=True)
    arguments = {"labels": LABELS, "expert": expert, "max_error": 0.1, "embeddings": vectors}
    assert not label(range(TASKS), folder=tmp_path, **arguments).assured
    ProgramsJob(tmp_path).finish_by_file()
    result = label(range(TASKS), folder=tmp_path, **arguments)
    assert (result.assured, result.cost < 0.25 * ALONE) == (True, True)


def test_learning_can_be_turned_on_halfway(tmp_path):
    job = with_text(Job(tmp_path, workers=[simulated("model", 0.05, accuracy=0.9)], texts=False, budget=25))
    assert "Stopped by the budget" in job("run").text
    assert not job.status()["by_text"]["tasks"]
    job.edit(texts=None, budget=ALONE)
    assert "The text model settled" in job("run").text
    job.certify()


def test_a_job_that_never_had_workers_is_not_said_to_have_lost_them(tmp_path, monkeypatch):
    monkeypatch.setattr("labelsure.live.control.consent.expert_limit", lambda state: 1)
    assert "The next round would bring the expert to" in with_text(Job(tmp_path, workers=[]))("run").text
