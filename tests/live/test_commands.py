import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest

from labelsure.job.estimate import Estimate
from labelsure.live.runner.runner import Runner
from labelsure.policies import Ask, Decision, Outlook, Policy
from tests.live.jobs import Job, filled, labelsure, llm, opinion, person, read_rows, simulated, truth, write_rows


def test_init_runs_as_it_is(tmp_path):
    folder = tmp_path / "my job"
    assert labelsure("init", folder).code == 0
    assert "Not started" in labelsure("status", folder).text
    code, text = labelsure("run", folder)
    assert code == 0
    assert text.index("can cost at most") < text.index("Round 1") < text.index("Done, and assured")
    assert labelsure("export", folder).text.startswith("task,label,settled\nmessage-1,")
    assert labelsure("init", folder).code == 2


def test_init_keeps_tasks_that_are_there(tmp_path):
    (tmp_path / "tasks.csv").write_text("task,text\n1,mine\n")
    assert labelsure("init", tmp_path).code == 0
    assert (tmp_path / "tasks.csv").read_text() == "task,text\n1,mine\n"


def test_status_imports_nothing_heavy(tmp_path):
    Job(tmp_path)("run")
    command = [sys.executable, "-X", "importtime", "-m", "labelsure", "status", tmp_path]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "600 of 600 tasks settled" in ran.stdout
    imported = {line.split()[-1] for line in ran.stderr.splitlines()}
    assert not imported & {"numpy", "polars", "sqlalchemy", "alembic", "numba"}


def test_status_gives_a_forecast_after_the_pilot(tmp_path):
    seen = []
    with Job(
        tmp_path, 3000, workers=[simulated(name, accuracy=0.85) for name in "abc"], budget=1e4
    ).start() as campaign:
        Runner(campaign).run(watch=seen.append)
        most = campaign.worst_case()
    ranges = [status.forecast for status in seen if status.forecast]
    assert ranges
    assert all(0 < low <= high for low, high in ranges)
    assert seen[-1].spent <= most


def test_the_budget_is_a_hard_cap_and_raising_it_resumes(new_job):
    job = new_job(budget=3)
    code, text = job("run")
    assert code == 3
    assert "at most 3.00 (the budget)" in text
    assert "Stopped by the budget" in text
    assert 2.4 < job.status()["spent"] <= 3
    before = job.answers()
    job.edit(budget=1000)
    assert job("run").code == 0
    assert job.answers()[: len(before)] == before
    job.certify()


def test_a_lowered_budget_holds_back_open_requests(tmp_path):
    job = Job(tmp_path, expert=person("lead", 1), max_error=0)
    job("run", "--yes")
    job.edit(budget=job.status()["spent"] + 0.5)
    assert "Stopped by the budget" in job("run").text
    assert job.batches() == {}


class Hopeful(Policy):
    """Forecasts little for the expert, and then leaves them everything."""

    name = "hopeful"

    def decide(self, view):
        if view.round == 0:
            return Decision([Ask.expert(np.arange(10))], outlook=Outlook(5, 25, 50))
        return Decision(outlook=Outlook(295, 295, 590))


def test_run_asks_before_giving_the_expert_far_more_than_forecast(tmp_path, monkeypatch):
    monkeypatch.setattr("labelsure.live.storage.ledger.storage.make_policy", lambda name: Hopeful())
    job = Job(tmp_path / "asks")
    for _ in range(2):  # asking again is no consent
        code, text = job("run", "--wait")
        assert (code, job.worker("lead")["answers"]) == (3, 10)
        assert "expert to 600 tasks, costing 300.00, where the forecast was at most 50" in text
    assert job("run", "--yes").code == 0
    assert Job(tmp_path / "budgeted", budget=300)("run").code == 0


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"question": "Ham? {text}"}, "question"),
        ({"labels": ["spam", "ham", "eggs"]}, "labels"),
        ({"max_error": 0.2}, "max_error"),
        ({"confidence": 0.9}, "confidence"),
        ({"expert": simulated("other", 0.5)}, "expert"),
        ({"expert": person("lead", 0.5)}, "expert"),
        ({"tasks": "edited.csv"}, "tasks"),
        ({"policy": "majority"}, "audit"),
    ],
)
def test_a_change_that_voids_the_promise_is_refused(tmp_path, change, named):
    job = Job(tmp_path, 100)
    assert job("run").code == 0
    rows = read_rows(tmp_path / "tasks.csv")
    write_rows(tmp_path / "edited.csv", [rows[0] | {"text": "edited"}, *rows[1:]])
    job.edit(**change)
    code, text = job("run")
    assert code == 2
    assert named in text.partition("void")[0]
    assert "--answers" in text
    job.certify()  # the ledger still has all that was delivered


def test_sorting_the_tasks_or_editing_an_unseen_column_is_no_change(tmp_path):
    job = Job(tmp_path, budget=2)
    job("run")
    write_rows(tmp_path / "tasks.csv", [row | {"note": "new"} for row in read_rows(tmp_path / "tasks.csv")][::-1])
    job.edit(labels=["ham", "spam"], budget=1000)
    assert job("run").code == 0
    assert sum(row["label"] != truth(int(row["task"][1:])) for row in read_rows(job.certify()[1])) <= 60


def test_an_expert_who_has_not_answered_can_be_replaced(tmp_path):
    job = Job(tmp_path, expert=person("typo", 0.5))
    assert job("run").code == 3
    job.edit(expert=simulated("lead", 0.5))
    assert job("run", "--yes").code == 0


def test_workers_join_leave_and_change_price(new_job):
    job = new_job(workers=[person("ana")], policy="majority")
    job("run")
    assert job.worker("ana")["waiting"] > 0
    job.edit(workers=[simulated("model", 0.25)], budget=10)
    job("run")
    assert (job.worker("ana")["waiting"], job.worker("ana")["presence"]) == (0, "away")
    job.edit(workers=[simulated("model", 0.5)], budget=20)
    job("run")
    assert (job.worker("model")["answers"], job.worker("model")["cost"]) == (40 + 20, 20)


def test_a_job_with_only_an_expert_goes_to_the_expert(tmp_path):
    job = Job(tmp_path, workers=[])
    assert job("run").code == 0
    assert job.worker("lead")["answers"] == 600
    job.certify()


def test_a_job_meant_for_bidders_is_not_handed_to_the_expert_unasked(tmp_path):
    job = Job(tmp_path, workers=[], ceiling=0.1, budget=1000)
    code, text = job("run")
    assert (code, job.answers(), "invite workers" in text) == (3, [], True)
    assert job("run", "--yes").code == 0


def test_a_question_finds_its_column_however_the_header_is_written(tmp_path):
    job = Job(tmp_path, question="{text} {re\u0301ponse} {note}", expert=person("lead"), workers=[simulated("model")])
    (tmp_path / "tasks.csv").write_text("Task,Text,Réponse,Note,note,Truth\n1,a,b,hidden,c,spam\n", encoding="utf-8")
    job("run")
    assert read_rows(job.batches()["lead"])[0]["question"] == "a b c"


def test_a_name_is_the_same_however_its_accents_are_stored(tmp_path):
    apart, whole = "Jose\u0301", "Jos\u00e9"
    job = Job(tmp_path, workers=[person(apart), person("प्रिया")], held=[{"file": "old.csv"}], pay_to={apart: "j@a.org"})
    write_rows(tmp_path / "old.csv", [{"task": " t1", "worker": apart, "label": "ham"}])
    job("run")
    assert [(worker["name"], worker["held"]) for worker in job.status()["workers"][1:]] == [(whole, 1), ("प्रिया", 0)]
    with job.start() as campaign:
        assert campaign.config.pay_to == {whole: "j@a.org"}


def test_a_table_error_asks_for_no_option_that_a_campaign_lacks(tmp_path):
    job = Job(tmp_path)
    (tmp_path / "tasks.csv").write_text("text\n" + "x" * 1_000_001)
    assert "change the file itself" in job("run").text
    assert "Name the folder" in labelsure("run", tmp_path / "campaign.toml").text


def test_export_counts_the_tasks_that_the_expert_skipped(tmp_path):
    job = Job(tmp_path, 5, expert=person("lead", 0.5), workers=[])
    job("run")
    path = job.batches()["lead"]
    job("ingest", write_rows(path, filled(path, lambda number: "(skip)" if number < 2 else "ham")))
    assert "The expert alone would cost 2.50" in job("run").text
    assert "2 tasks have no label" in job("export").text


def test_status_and_export_give_the_same_estimates(tmp_path):
    job = Job(tmp_path)
    job("run")
    status = job.status()
    error_rate, shares = Estimate(*status["error_rate"]), [Estimate(*each["share"]) for each in status["classes"]]
    assert error_rate.low < 0.02 < error_rate.high
    assert all(share.low < 0.5 < share.high for share in shares)
    assert all(str(estimate) in job("status").text for estimate in (error_rate, *shares))
    assert str(error_rate) in job("export", "-o", tmp_path / "labels.csv").text


def test_one_export_is_not_written_over_another(tmp_path):
    job = Job(tmp_path)
    job("run")
    assert job("export", "-o", tmp_path / "out.json", "--certificate", tmp_path / "out.json").code == 2
    assert not (tmp_path / "out.json").exists()


def test_a_python_function_is_a_worker(tmp_path):
    (tmp_path / "odd_even.py").write_text(
        "def answer(tasks):\n"
        "    assert all(set(task) == {'task', 'text'} for task in tasks)\n"
        "    return [(['spam', 'ham'][int(task['task'][1:]) % 2], 0.75) for task in tasks]\n"
        "def wrong(tasks):\n"
        "    return ['eggs'] * len(tasks)\n"
    )
    worker = {"name": "mine", "kind": "function", "price": 0}
    job = Job(tmp_path, workers=[worker | {"function": "odd_even:missing"}])
    assert job("run").code == 2
    job.edit(workers=[worker | {"function": "odd_even:wrong"}])
    code, text = job("run")
    assert (code, "answered 'eggs'" in text) == (1, True)
    job.edit(workers=[worker | {"function": "odd_even:answer"}])
    assert job("run", "--yes").code == 0
    own = [answer for answer in job.answers() if answer.worker == "mine"]
    assert {(answer.label == truth(int(answer.task[1:])), answer.confidence) for answer in own} == {(True, 0.75)}


def test_a_labelled_set_is_certified_with_little_from_the_expert(new_job):
    job = new_job(4000, workers=[], expert=person("lead", 0.5), max_error=0.05)
    write_rows(job.folder / "old.csv", [{"task": f"t{i}", "label": opinion("old", i, 0.99)} for i in range(4000)])
    job.edit(held=[{"file": "old.csv", "worker": "vendor"}])
    job.finish_by_file()
    job.certify()
    assert job.worker("vendor")["cost"] == 0
    assert 0 < job.worker("lead")["answers"] < 1000
    assert job("export", "-o", job.folder / "old.csv").code == 2


@pytest.mark.parametrize("declared", [False, True])
def test_held_labels_are_the_experts_only_if_declared(tmp_path, declared):
    job = Job(tmp_path, held=[{"file": "gold.csv", "expert": declared}])
    write_rows(
        tmp_path / "gold.csv", [{"task": f"t{i}", "worker": "lead", "label": truth(i) * (i < 50)} for i in range(60)]
    )
    assert job("run", "--yes").code == 0
    assert ("50 of the expert's labels were declared" in labelsure("verify", *job.certify()).text) == declared


def test_exported_answers_carry_over_to_a_new_campaign(tmp_path):
    old = Job(tmp_path / "old")
    old("run", "--yes")
    new = Job(tmp_path / "new", max_error=0.2, held=[{"file": "answers.csv", "expert": True}])
    old("export", "--answers", new.folder / "answers.csv")
    assert new("run", "--yes").code == 0
    assert set(old.answers()) <= set(new.answers())


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"bugdet": 5}, "bugdet: no such key"),
        ({"budget": -1}, "0 or more"),
        ({"max_error": 0.95}, "For an accuracy of 95%"),
        ({"question": "Spam?"}, "names no column"),
        ({"question": "Spam? {txet}"}, "'txet'"),
        ({"workers": [{"name": "ana", "price": 1}]}, "add kind"),
        ({"workers": [person("ana", kind="human")]}, "no such kind"),
        ({"tasks": "blank.csv"}, "nothing under 'text'"),
        ({"workers": [person("Lead")]}, "used twice"),
        ({"workers": [person("../ana")]}, "cannot be a name"),
        ({"workers": [person("ana", None, bidder=True)]}, "set ceiling"),
        ({"workers": [llm("m", "http://127.0.0.1", None)]}, "either price"),
        ({"workers": [llm("m", "http://127.0.0.1", prompt="{truth}")]}, "and no others"),
        ({"workers": [llm("m", "http://127.0.0.1", api_key_env="sk-private")]}, "not the key"),
        ({"workers": [llm("m", "http://127.0.0.1", api_key="sk-private")]}, "no such key"),
        ({"held": [{"file": "old.csv", "worker": "x", "expert": True}]}, "none is under their name"),
        ({"held": [{"file": "old.csv"}]}, "add worker ="),
        ({"database": "mysql://sk-private@host/db"}, "postgresql://"),
    ],
)
def test_a_bad_configuration_is_explained_and_starts_nothing(tmp_path, settings, words):
    (tmp_path / "old.csv").write_text("task,label\nt1,ham\n")
    (tmp_path / "blank.csv").write_text("task,text\nt1,\nt2,\n")
    code, text = Job(tmp_path, 10, **settings)("run")
    assert code == 2
    assert words in text
    assert "sk-private" not in text
    assert not (tmp_path / "ledger.sqlite").exists()


def test_the_version_is_shown():
    assert labelsure("--version") == (0, f"labelsure {version('labelsure')}\n")
