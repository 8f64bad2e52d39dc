"""Campaigns: a job, its workers and its answers, kept in memory or in a ledger, and driven to the end."""
