"""The integer codes that the engine, the policies and the ledger share. Their values are stored: never change one."""

from enum import IntEnum

EXPERT = -1  # in a column of workers

# In a column of labels, where 0, 1, ... are the classes.
SKIPPED = -1
WITHDRAWN = -2
OPEN = -3
UNASKED = -4


class Purpose(IntEnum):
    """Why an answer was bought: the parts of the bill."""

    PILOT = 0
    LEARNING = 1
    ROUTING = 2
    AUDIT = 3
    LEFT_TO_EXPERT = 4
    HELD = 5


class Settled(IntEnum):
    """How a task got its label."""

    NOT_YET = 0
    EXPERT = 1
    AUDITED = 2
    RELEASED = 3


class Presence(IntEnum):
    HERE = 0
    AWAY = 1  # gets no work for now
    GONE = 2  # left the auction, for good
