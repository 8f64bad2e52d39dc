"""Connections, transactions and locks: all that differs between SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from labelsure.errors import InputError, LabelsureError, needs_extra
from labelsure.live.config.folder import LEDGER
from labelsure.live.storage.ledger.schema import REVISION, events

_WRITE_LOCK = 0x6C6162656C  # PostgreSQL's advisory locks are named by numbers
_SECONDS_TO_WAIT = 3600  # for the write lock, which another runner holds while it plans a round
_WAL_BYTES = 4 * 2**20  # past this, SQLite's write-ahead log is copied into the database and started again


class LedgerError(LabelsureError):
    """The ledger could not be read or written. What it held before is intact."""


class Ledger:
    """The database of one campaign: the file in its folder, or the PostgreSQL database at `url`."""

    def __init__(self, folder: Path, url: str | None = None) -> None:
        if url and (folder / LEDGER).exists():
            raise InputError(
                f"This campaign began in {folder / LEDGER}, and would start again from nothing in PostgreSQL. "
                "Remove `database` from campaign.toml, or move that file away."
            )
        self._file = None if url else folder / LEDGER
        self._wal = Path(f"{(folder / LEDGER).resolve()}-wal")
        self._engine = _postgresql(url) if url else _sqlite(folder / LEDGER)
        self.name = str(self._file or self._engine.url.set(drivername="postgresql", query={}))  # hides a password

    def open(self, *, create: bool = False) -> bool:
        """Bring the tables up to date, making them if `create`, and say whether they exist."""
        if self._file and not self._file.exists():
            if not create:
                return False
            with self._reporting():
                self._file.touch(0o600)  # it holds the audit's secret
        with self.reading() as connection:
            exists = sa.inspect(connection).has_table("alembic_version")
            revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if exists else ""
        if revision > REVISION:
            raise InputError(f"{self.name} was written by a later release of labelsure. Upgrade labelsure to open it.")
        if revision < REVISION and (exists or create):
            self._migrate()
        return exists or create

    def has_begun(self) -> bool:
        if not self.open():
            return False
        with self.reading() as connection:
            return connection.scalar(sa.select(events.c.number).limit(1)) is not None

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._reporting(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that takes the write lock first, so that what it reads stays true until it commits."""
        with self._reporting():
            if self._file:
                self._checkpoint_if_due()
            with self._locked() as connection:
                yield connection

    @contextmanager
    def lock(self, number: int) -> Iterator["Lock"]:
        """Try for a lock that ends with the block or with the process, however that dies."""
        if self._file:
            # An empty database of its own, since SQLite knows how to lock a file on every system.
            path = self._file.with_name(".locks") / str(number)
            with self._reporting():
                path.parent.mkdir(exist_ok=True)
                file = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
            with closing(file):
                with suppress(sqlite3.OperationalError):
                    file.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
                yield Lock(file.in_transaction)
        else:
            with self.reading() as connection:
                connection.execution_options(isolation_level="AUTOCOMMIT").detach()
                yield Lock(bool(connection.scalar(sa.func.pg_try_advisory_lock(_WRITE_LOCK + 1 + number))), connection)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _locked(self) -> Iterator[sa.Connection]:
        with self._engine.begin() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE" if self._file else f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
            )
            yield connection

    def _checkpoint_if_due(self) -> None:
        """Copy SQLite's write-ahead log into the database, while nobody can commit.

        SQLite's automatic checkpoints run outside the write lock. Before 3.51.3, a commit that meets one can be lost:
        https://sqlite.org/wal.html#walresetbug. A connection cannot checkpoint within a transaction, so this takes two.
        """
        with suppress(FileNotFoundError):  # there is no log while nobody has the ledger open
            if self._wal.stat().st_size > _WAL_BYTES:
                with self._locked(), self._engine.connect() as second:
                    second.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()

    def _migrate(self) -> None:
        from alembic import command, config  # slow to import, and seldom needed

        settings = config.Config()
        settings.set_main_option("script_location", f"{__package__}:migrations")
        with self.writing() as connection:
            settings.attributes["connection"] = connection
            command.upgrade(settings, "head")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            # Only the driver's first line: the rest can quote the values that were being written.
            raise self._failure(str(error.orig).partition("\n")[0]) from None
        except sqlite3.Error as error:
            raise self._failure(str(error)) from None
        except OSError as error:
            raise self._failure(error.strerror or str(error)) from error

    def _failure(self, cause: str) -> LedgerError:
        check = "its folder can be written" if self._file else "the server can be reached"
        return LedgerError(
            f"The ledger {self.name} cannot be used: {cause}. All that it had recorded is kept. "
            f"Check that the disk is not full and that {check}, then try again."
        )


class Lock:
    def __init__(self, taken: bool, session: sa.Connection | None = None) -> None:
        self.taken = taken
        self._session = session

    def confirm(self) -> None:
        """Fail if the server has dropped the session, and the lock with it."""
        if self._session is not None:
            self._session.exec_driver_sql("SELECT 1")


def _sqlite(path: Path) -> sa.Engine:
    def connect() -> Any:
        connection = sqlite3.connect(path, _SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False)
        with suppress(sqlite3.OperationalError):  # another process is making the same lasting change
            connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync leaves the data in the drive's cache
        connection.execute("PRAGMA wal_autocheckpoint = 0")  # see Ledger._checkpoint_if_due
        connection.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}")  # a log that starts again shrinks to this
        return connection

    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.QueuePool, max_overflow=-1)


def _postgresql(url: str) -> sa.Engine:
    try:
        if not str(url).startswith(("postgresql://", "postgres://")):
            raise ValueError(url)
        address = sa.make_url(url).set(drivername="postgresql+psycopg")
    except (ValueError, sa.exc.ArgumentError):
        raise InputError("database must look like postgresql://user@host/name. Leave it out for SQLite.") from None
    with needs_extra("postgres"):
        engine = sa.create_engine(
            address, isolation_level="READ COMMITTED", pool_pre_ping=True, connect_args={"connect_timeout": 10}
        )

    @sa.event.listens_for(engine, "connect")
    def notice_lost_machines(connection: Any, _: Any) -> None:
        # Without this, the server keeps the locks of a machine that lost power for two hours.
        connection.execute("SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5")
        connection.commit()

    return engine
