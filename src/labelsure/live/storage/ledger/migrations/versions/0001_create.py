"""Create the ledger."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "campaign",
        Column("secret", LargeBinary, nullable=False),
        Column("terms", LargeBinary, nullable=False),
    )
    op.create_table(
        "events",
        Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False),
        Column("time", Double, nullable=False),
        Column("kind", Text, nullable=False),
        Column("fields", Text, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "bids",
        Column("worker", Integer, primary_key=True, autoincrement=False),
        Column("bid", BigInteger, nullable=False),
    )
    op.create_table(
        "claims",
        Column("seat", Integer, primary_key=True, autoincrement=False),
        Column("requests", JSON, nullable=False),
    )
    op.create_table(
        "keys",
        Column("name", Text, primary_key=True),
        Column("digest", Text, nullable=False),
        Column("revoked", Boolean, nullable=False),
        Column("invitation", Integer),
        Column("finished", Boolean, nullable=False),
    )
    op.create_table(
        "invitations",
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("digest", Text, nullable=False),
        Column("closed", Boolean, nullable=False),
        Column("price", BigInteger, nullable=False),
        Column("places", Integer, nullable=False),
        Column("answers_each", Integer, nullable=False),
        Column("completion_code", Text),
    )
    op.create_table(
        "summary",
        Column("event", BigInteger, nullable=False),
        Column("time", Double, nullable=False),
        Column("status", JSON, nullable=False),
    )
