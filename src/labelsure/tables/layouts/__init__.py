"""The ways in which a table can hold answers, each turned into one row for each answer."""
