"""Where a campaign is kept: SQLite or PostgreSQL, through one implementation."""

from labelsure.live.storage.ledger.database import Ledger, LedgerError

__all__ = ["Ledger", "LedgerError"]
