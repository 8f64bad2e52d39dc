"""What a job is made of: tasks, labels, the target, workers and money. Nothing here decides or stores anything."""
