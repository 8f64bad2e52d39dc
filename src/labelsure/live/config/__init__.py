"""campaign.toml, and the files beside it."""
