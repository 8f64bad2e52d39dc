"""Reading a campaign's status from a summary in the ledger, so that it needs no replay and no NumPy."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from labelsure.errors import needs_extra
from labelsure.live.config.folder import LEDGER, read_settings
from labelsure.live.state.status import Status

_SECONDS_FRESH = 2  # a running campaign writes its summary every second
_SUMMARY = "SELECT CAST(status AS TEXT), time, event = (SELECT max(number) FROM events) FROM summary"


def read_status(folder: Path) -> Status | None:
    """None if the campaign has not started."""
    url = read_settings(folder).get("database")
    if url is None and (status := _from_summary(folder / LEDGER)):
        return status

    with needs_extra("live"):
        from labelsure.live.storage.ledger import Ledger
    with closing(Ledger(folder, url)) as ledger:
        if not ledger.has_begun():
            return None
        with ledger.reading() as connection:
            if status := _if_fresh(connection.exec_driver_sql(_SUMMARY).first()):
                return status

    from labelsure.live.campaign import LiveCampaign  # a process was killed before it could write its summary

    with LiveCampaign.open(folder) as campaign:
        return campaign.status()


def _from_summary(file: Path) -> Status | None:
    """The usual case, without SQLAlchemy, whose import would take longer than all the rest."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=rw", uri=True)) as database:
        database.execute("PRAGMA fullfsync = ON")  # as the ledger does: the last connection to close writes to the file
        return _if_fresh(database.execute(_SUMMARY).fetchone())
    return None


def _if_fresh(summary: Any) -> Status | None:
    if summary is not None:
        text, written_at, latest = summary
        if latest or 0 <= time.time() - written_at < _SECONDS_FRESH:
            with suppress(ValidationError):  # written by another release
                return TypeAdapter(Status).validate_json(text)
    return None
