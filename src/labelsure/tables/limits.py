"""What is refused at once, before it can fill the memory. The limit on classes is `labels.MAX_LABELS`."""

from labelsure.errors import InputError

MAX_BYTES = 2 * 2**30  # of one file, unpacked
MAX_FIELD = 1_000_000  # bytes in one cell
MAX_WORKERS = 1_000_000


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} is over {MAX_BYTES / 2**30:g} GB unpacked. Save only the columns that are needed, or split it."
        )
