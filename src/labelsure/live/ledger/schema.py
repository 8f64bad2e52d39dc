"""The ledger's tables. A change needs a migration, a new REVISION, and a stored ledger in tests/live/ledgers."""

from sqlalchemy import JSON, BigInteger, Column, Double, Integer, LargeBinary, MetaData, Table, Text

REVISION = "0001"

metadata = MetaData()

# One row, written once.
campaign = Table(
    "campaign",
    metadata,
    Column("secret", LargeBinary, nullable=False),
    Column("terms", LargeBinary, nullable=False),
)

# Append-only. The whole state of the campaign follows from these rows, in order.
events = Table(
    "events",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False),
    Column("time", Double, nullable=False),
    Column("kind", Text, nullable=False),
    Column("fields", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

# Apart from the events, so that nothing built from those can show a bid.
bids = Table(
    "bids",
    metadata,
    Column("worker", Integer, primary_key=True, autoincrement=False),
    Column("bid", BigInteger, nullable=False),
)

# The requests that each runner has in flight. A row counts only while its runner holds the seat's lock.
claims = Table(
    "claims",
    metadata,
    Column("seat", Integer, primary_key=True, autoincrement=False),
    Column("requests", JSON, nullable=False),
)

# One row: a cache of the status as of some event.
summary = Table(
    "summary",
    metadata,
    Column("event", BigInteger, nullable=False),
    Column("time", Double, nullable=False),
    Column("status", JSON, nullable=False),
)
