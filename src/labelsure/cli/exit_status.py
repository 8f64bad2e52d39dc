"""Exit statuses, besides 0 for done."""

FAILED = 1  # a check or a run
BAD_INPUT = 2
WAITING = 3  # for people, or for a larger budget
