"""The ledger's tables. A change needs a migration, a new REVISION, and a stored ledger in tests/live/ledgers."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, LargeBinary, MetaData, Table, Text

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

# The requests that each runner has in flight. A row counts only while its runner holds the lock numbered `seat`.
claims = Table(
    "claims",
    metadata,
    Column("seat", Integer, primary_key=True, autoincrement=False),
    Column("requests", JSON, nullable=False),
)

# Who may use the pages, with a hash of their key. The requester's name is empty.
keys = Table(
    "keys",
    metadata,
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("revoked", Boolean, nullable=False),
    Column("invitation", Integer),  # by which they joined, if it was an open one
    Column("finished", Boolean, nullable=False),
)

# Links by which anyone may join at a posted price.
invitations = Table(
    "invitations",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("digest", Text, nullable=False),
    Column("closed", Boolean, nullable=False),
    Column("price", BigInteger, nullable=False),
    Column("places", Integer, nullable=False),
    Column("answers_each", Integer, nullable=False),
    Column("completion_code", Text),
)

# One row: a cache of the status as of some event.
summary = Table(
    "summary",
    metadata,
    Column("event", BigInteger, nullable=False),
    Column("time", Double, nullable=False),
    Column("status", JSON, nullable=False),
)
