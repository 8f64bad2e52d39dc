"""What a job delivered, in users' names."""
