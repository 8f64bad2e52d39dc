"""Where a campaign is kept: in memory, or in a ledger."""
