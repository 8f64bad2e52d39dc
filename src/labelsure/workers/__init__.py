"""The kinds of worker: their keys in campaign.toml, and the connectors through which a runner reaches them."""
