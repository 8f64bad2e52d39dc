"""What is known about a campaign, and what follows from that. Nothing here changes it."""
