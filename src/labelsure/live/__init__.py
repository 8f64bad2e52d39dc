"""Live campaigns: a job described by campaign.toml, kept in a ledger, and answered by real LLMs and people.

campaign.LiveCampaign   an open campaign: status, pause, adding people, transactions
runner.Runner           drives it, from any thread
desk.Desk               one person's requests, answers, bid and earnings
batches, export, payouts   files for people, the result, and pay
"""
