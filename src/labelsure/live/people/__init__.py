"""People's side of a campaign: their tasks, their files and their pay."""
