"""Who takes part in a campaign, what they have answered before, and what the requester has agreed to."""
