import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import openpyxl
import pytest

from labelsure.codes import Presence
from labelsure.errors import InputError
from labelsure.live.campaign import LiveCampaign
from labelsure.live.people import payouts
from labelsure.live.people.assignments import Assignments
from labelsure.live.runner.runner import Runner
from tests.live.jobs import Job, filled, person, read_rows, truth, write_rows


@pytest.fixture
def days_pass(monkeypatch):
    now = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: now() + days * 86400)


def asking(make, *workers, count=60, **settings):
    """A job whose first round asks these people about every task."""
    job = make(count=count, workers=list(workers), policy="majority", **settings)
    assert job("run").code == 3
    return job


def test_ten_thousand_tasks_take_at_most_twelve_round_trips(tmp_path):
    job = Job(tmp_path, 10_000, expert=person("lead", 1), workers=[*map(person, ["ana", "bo", "cy"])], max_error=0.05)
    assert job.finish_by_file() <= 12
    job.certify()
    for path in (tmp_path / "batches").iterdir():
        assert list(read_rows(path)[0]) == ["request", "question", "label"]
        assert "private" not in path.read_text()


def test_ingesting_in_parts_or_twice_counts_each_answer_once(new_job):
    job = asking(new_job, person("ana"))
    path = job.batches()["ana"]
    blank, rows = read_rows(path), filled(path)
    assert {row["label"] for row in blank} == {""}
    assert "0 new answers" in job("ingest", path).text
    assert "10 new answers" in job("ingest", write_rows(path, rows[:10] + blank[10:])).text
    assert read_rows(job.batches()["ana"])[0]["label"]  # the half-filled file is not written over
    assert "50 new answers, 10 already recorded" in job("ingest", write_rows(path, rows[::-1])).text
    before = job.status()
    assert "0 new answers, 60 already recorded" in job("ingest", path).text
    assert job.status() == before
    assert (before["spent"], {answer.label == truth(int(answer.task[1:])) for answer in job.answers()}) == (3, {True})


def test_a_file_with_bad_rows_changes_nothing_and_names_them(new_job, tmp_path):
    job = asking(new_job, person("ana"))
    path = job.batches()["ana"]
    rows = filled(path)
    job("ingest", write_rows(path, rows[:1]))
    before = job.status()
    code, text = job("ingest", write_rows(path, [*rows[:3], rows[3] | {"label": "eggs"}, rows[4] | {"request": "q9"}]))
    assert (code, "line 5" in text, "line 6" in text) == (2, True, True)
    other = asking(lambda **settings: Job(tmp_path / "other", **settings), person("ana")).batches()["ana"]
    assert job("ingest", write_rows(other, filled(other))).code == 2
    assert job.status() == before


def test_a_workbook_has_a_drop_down_and_reads_back(new_job):
    job = asking(new_job, person("ana"))
    job("batches", "--xlsx")
    [path] = job.folder.glob("batches/*.xlsx")
    book = openpyxl.load_workbook(path)
    assert book.active.data_validations.dataValidation[0].type == "list"
    book.active["C2"], book.active["C3"] = "ham", "(skip)"
    book.save(path)
    assert "2 new answers" in job("ingest", path).text
    assert [answer.label for answer in job.answers()] == ["ham", None]


def test_requests_expire_and_late_answers_are_still_paid(new_job, days_pass):
    job = asking(new_job, *map(person, "abcd"))
    files = job.batches()
    for name in "bcd":
        job("ingest", write_rows(files[name], filled(files[name])))
    owed = job.worker("a")["waiting"]
    days_pass(2)
    job("run")
    assert job.worker("a")["waiting"] == owed > 0
    days_pass(4)
    job("run")
    assert (job.worker("a")["waiting"], job.worker("a")["presence"]) == (0, "away")
    assert sum(job.worker(name)["waiting"] for name in "bcd") > 0
    write_rows(files["a"], filled(files["a"]))
    assert [job("ingest", files["a"]).code for _ in range(2)] == [0, 0]
    assert (job.worker("a")["answers"], job.worker("a")["presence"]) == (owed, "here")


def test_the_experts_requests_never_expire_nor_those_of_the_last_worker(tmp_path, days_pass):
    alone = asking(lambda **settings: Job(tmp_path / "alone", **settings), person("ana"))
    expert = Job(tmp_path / "expert", expert=person("lead"))
    expert("run")
    before = alone.worker("ana"), expert.worker("lead")
    days_pass(1000)
    assert (alone("run").code, expert("run").code) == (3, 3)
    assert (alone.worker("ana"), expert.worker("lead")) == before


def test_a_team_shares_the_experts_work_and_each_is_paid(new_job):
    job = new_job(expert=person("panel", 0.5, team=["xi", "yu"]))
    job.finish_by_file()
    job.certify()
    job("payouts", "-o", job.folder / "pay.csv")
    counts = {row["worker"]: int(row["answers"]) for row in read_rows(job.folder / "pay.csv")}
    assert counts.keys() == {"xi", "yu"}
    assert sum(counts.values()) == job.worker("panel")["answers"]


def test_an_answer_sent_by_many_threads_counts_once(new_job):
    job = asking(new_job, person("ana"))
    with job.start() as one, job.start() as other, ThreadPoolExecutor(8) as threads:
        desks = [Assignments(one, "ana"), Assignments(other, "ana")] * 2
        sent = [(desk, assignment.task) for assignment in desks[0].assignments(60) for desk in desks]
        assert sum(threads.map(lambda pair: pair[0].answer(pair[1], "spam"), sent)) == 60
        one.add_person("bo", 1)
        assert desks[0].standing()[3:] == (0, 60, 3)
        for task, label in [(0, "spam"), (-1, "spam"), (60, "spam")]:
            with pytest.raises(InputError, match="not asked"):
                Assignments(one, "bo").answer(task, label)
        with pytest.raises(InputError, match="already named"):
            one.add_person("Ana", 1)


def test_a_paused_campaign_hands_out_nothing(tmp_path):
    job = Job(tmp_path)
    with job.start() as campaign:
        campaign.pause()
    assert ("Paused" in job("run").text, job.answers()) == (True, [])
    assert job("run", "--resume", "--yes").code == 0


def test_a_bid_is_taken_once_and_kept_apart(new_job):
    job = new_job(workers=[person("ana", None, bidder=True), person("bo", None, bidder=True)], ceiling=0.1)
    with job.start() as campaign:
        Assignments(campaign, "ana").bid("0.031337")
        Assignments(campaign, "ana").bid("0.5")
        assert Runner(campaign).run().phase == "no-workers"  # until every bidder is heard
        Assignments(campaign, "bo").bid("0.931337")
        assert Assignments(campaign, "bo").standing().presence == Presence.GONE
    with LiveCampaign.open(job.folder) as campaign, campaign.writing() as change:
        assert [change.engine.auction.accepts(0, price) for price in (31_336_999_999, 31_337_000_000)] == [False, True]
        events = change.connection.exec_driver_sql("SELECT fields FROM events").all()
    assert "31337" not in f"{events} {job('status', '--json').text} {job('export').text}"


def test_fractions_of_a_cent_carry_over_and_no_answer_is_paid_twice(new_job):
    job = asking(new_job, person("ana", 0.004), pay_to={"ana": "ana@example.com"})
    path, first, second = job.batches()["ana"], job.folder / "first.csv", job.folder / "second.csv"
    rows = filled(path)
    job("ingest", write_rows(path, [rows[0] | {"label": "(skip)"}, *rows[1:7]]))
    assert ["Due now" in job("payouts").text for _ in range(2)] == [True, True]  # looking records nothing
    job("payouts", "-o", first)
    assert [(row["answers"], row["amount"], row["carried"]) for row in read_rows(first)] == [("7", "0.02", "0.008")]
    assert "Nothing is due" in job("payouts", "-o", second).text
    assert not second.exists()
    job("ingest", write_rows(path, rows[7:10]))
    assert job("payouts", "-o", first).code == 2
    job("payouts", "-o", second)
    assert read_rows(second)[0]["amount"] == "0.02"
    job("payouts", "--again", 1, "-o", second)
    assert second.read_text() == first.read_text()
    job("payouts", "--again", 2, "-o", second, "--format", "paypal")
    assert second.read_text() == f"ana@example.com,0.02,USD,{job.status()['commitment'][:8]}-2-1,Labelling,PAYPAL\n"
    assert job("payouts", "--again", 3).code == 2


def test_a_payout_is_recorded_once_and_only_if_it_can_be_written(new_job):
    job = asking(new_job, person("ana", 10.6), count=2, currency="JPY")
    path = job.batches()["ana"]
    job("ingest", write_rows(path, filled(path)))
    code, text = job("payouts", "-o", job.folder / "pay.csv", "--format", "paypal")
    assert (code, "[pay_to]" in text) == (2, True)
    assert job("payouts", "-o", job.folder / "no folder" / "pay.csv").code == 2
    with job.start() as one, job.start() as other, ThreadPoolExecutor() as threads:
        made = [payout for payout in threads.map(payouts.record, [one, other] * 3) if payout]
    assert [payout.total for payout in made] == [Decimal(21)]
