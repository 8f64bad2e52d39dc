import gzip
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from labelsure.live.campaign import LiveCampaign
from labelsure.live.people.assignments import Assignments
from labelsure.live.runner.runner import Runner
from labelsure.live.state.records import Record
from labelsure.live.storage.ledger import Ledger, LedgerError, log, schema
from tests.live.jobs import Job, person, simulated

STORED = Path(__file__).with_name("ledgers")


def test_migrations_make_the_schema(new_job):
    with new_job().start() as campaign, campaign.ledger.reading() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION


def test_a_reopened_campaign_is_the_same_campaign(new_job):
    job = new_job(workers=[simulated("a", 0.000000000007, accuracy=0.9), simulated("b", 0.1, accuracy=0.95)])
    with job.start() as first, LiveCampaign.open(job.folder) as second:
        first.allow_expert()
        Runner(first).run()
        assert second.status() == first.status()
        with first.reading() as written, second.reading() as replayed:
            assert written.spent == replayed.spent > 0
            np.testing.assert_equal(tuple(written.requests.rows), tuple(replayed.requests.rows))
            np.testing.assert_equal(written.active_at, replayed.active_at)
            np.testing.assert_equal(written.audits, replayed.audits)


def test_a_failed_commit_leaves_no_trace_in_memory(new_job, monkeypatch):
    def fail(*_):
        raise LedgerError("lost")

    with new_job(expert=person("lead"), workers=[], max_error=0).start() as campaign:
        campaign.add_person("ana", 1)
        campaign.advance()
        desk, before = Assignments(campaign, "lead"), campaign.status()
        [first] = desk.assignments()
        with monkeypatch.context() as patched:
            patched.setattr("labelsure.live.storage.ledger.log.append", fail)
            with pytest.raises(LedgerError):
                desk.answer(first.task, "spam")
        assert campaign.status() == before
        assert desk.answer(first.task, "ham")


def test_a_lock_has_one_holder_at_a_time(new_job):
    with new_job().start() as campaign:
        with campaign.ledger.lock(5) as first, campaign.ledger.lock(5) as second, campaign.ledger.lock(6) as other:
            assert (first.taken, second.taken, other.taken) == (True, False, True)
        with campaign.ledger.lock(5) as again:
            assert again.taken


@pytest.fixture
def released_ledger(tmp_path):
    (tmp_path / "ledger.sqlite").write_bytes(gzip.decompress((STORED / "0001.sqlite.gz").read_bytes()))
    with closing(Ledger(tmp_path)) as ledger:
        with ledger.writing() as connection:
            connection.exec_driver_sql("CREATE TABLE filler (data)")
        yield ledger


def fill(ledger, commits):
    """Write 200 kB in each commit, and return the largest size of the write-ahead log."""
    sizes = []
    for _ in range(commits):
        with ledger.writing() as connection:
            connection.exec_driver_sql("INSERT INTO filler VALUES (zeroblob(200000))")
        sizes.append(Path(f"{ledger.name}-wal").stat().st_size)
    return max(sizes)


def test_a_commit_reaches_the_disk_on_macos_too(released_ledger):
    with released_ledger.writing() as connection:
        settings = [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("synchronous", "fullfsync")]
    assert settings == [2, 1]


def test_nobody_can_commit_during_a_checkpoint(released_ledger):
    """Or SQLite before 3.51.3 could lose that commit."""
    others_could_write = []

    def try_to_write(connection, cursor, statement, *_):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(released_ledger.name, timeout=0)) as other:
                with suppress(sqlite3.OperationalError):
                    other.execute("BEGIN IMMEDIATE")
                others_could_write.append(other.in_transaction)

    with released_ledger.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA wal_autocheckpoint").scalar() == 0
        sa.event.listen(connection.engine, "before_cursor_execute", try_to_write)
    assert fill(released_ledger, 50) < 5e6
    assert others_could_write == [False, False]


def test_several_writers_lose_nothing_and_keep_the_log_short(released_ledger, tmp_path):
    def write(_):
        with closing(Ledger(tmp_path)) as ledger:
            return fill(ledger, 60)

    with ThreadPoolExecutor(4) as threads:
        assert max(threads.map(write, range(4))) < 24e6  # half of what is written
    with released_ledger.reading() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM filler").scalar() == 240
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


def test_status_is_right_without_a_fresh_summary(new_job):
    job = new_job(expert=person("lead"))
    job("run")
    fresh = job.status()
    with LiveCampaign.open(job.folder) as campaign, campaign.ledger.writing() as connection:
        connection.execute(schema.summary.update().values(event=1, time=0, status=fresh | {"settled": -1}))
    assert job.status() == fresh


@pytest.mark.parametrize("revision", range(1, int(schema.REVISION) + 1))
def test_a_stored_ledger_of_each_format_resumes(tmp_path, revision):
    job = Job(tmp_path, 300)
    for name in "campaign.toml", "held.csv":
        shutil.copy(STORED / name, tmp_path)
    (tmp_path / "ledger.sqlite").write_bytes(gzip.decompress((STORED / f"{revision:04}.sqlite.gz").read_bytes()))
    before = job.answers()
    assert len(before) > 20
    assert "Payout 1" in job("payouts").text
    job.finish_by_file()
    job.certify()
    assert set(before) <= set(job.answers())


def test_a_ledger_from_a_later_release_is_refused(tmp_path):
    job = Job(tmp_path)
    job("run")
    with closing(sqlite3.connect(tmp_path / "ledger.sqlite")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    code, text = job("run")
    assert (code, "Upgrade labelsure" in text) == (2, True)


def test_naming_a_database_later_does_not_start_the_campaign_again(tmp_path, new_database):
    job = Job(tmp_path, 20)
    job("run")
    job.edit(database=new_database())
    code, text = job("run")
    assert (code, "start again from nothing" in text) == (2, True)


def test_a_database_that_refuses_is_named_without_its_password(tmp_path, new_database):
    url = new_database().replace("postgres@", "postgres:hunter2@") + "_missing"
    code, text = Job(tmp_path, database=url)("run")
    assert code == 1
    assert "does not exist" in text
    assert "hunter2" not in text


def test_every_kind_of_record_has_a_tag():
    assert set(log.TAGS.values()) == {kind for base in get_args(Record) for kind in base.__subclasses__()}
