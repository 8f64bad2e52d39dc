"""A new campaign's folder, ready to run."""

import random
from importlib.resources import files
from pathlib import Path

import polars as pl

from labelsure import tables
from labelsure.errors import InputError
from labelsure.live.config.folder import CONFIG

_TASKS = 3000
_LABEL_TO_TEXTS = {
    "spam": ["You have won {} in our draw. Reply now!", "Claim your {} bonus points today", "Earn {} a day from home"],
    "ham": ["The meeting has moved to room {}", "Your order {} is ready to collect", "Can you review change {}?"],
}


def create(folder: Path) -> bool:
    """Write campaign.toml, and sample tasks unless the folder has its own. Say whether it needed the sample."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / CONFIG).open("xb") as file:
            file.write((files(__package__) / "starter.toml").read_bytes())
    except OSError as error:
        raise InputError(f"Cannot make {error.filename}: {error.strerror}. Choose another folder.") from None
    if (folder / "tasks.csv").exists():
        return False
    rng = random.Random(0)
    truth = rng.choices(list(_LABEL_TO_TEXTS), k=_TASKS)
    texts = [rng.choice(_LABEL_TO_TEXTS[label]).format(rng.randrange(100, 1000)) for label in truth]
    ids = [f"message-{number}" for number in range(1, _TASKS + 1)]
    tables.write_table(pl.DataFrame({"task": ids, "text": texts, "truth": truth}), folder / "tasks.csv")
    return True
