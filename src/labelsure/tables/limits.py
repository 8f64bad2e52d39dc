"""What is refused at once, before it can fill the memory."""

MAX_BYTES = 2 * 2**30  # of one file, unpacked
MAX_FIELD = 10_000_000  # characters in one cell
MAX_WORKERS = 1_000_000
