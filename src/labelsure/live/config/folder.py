"""A campaign's folder. This is all of the configuration that `status` needs, so it imports nothing heavy."""

import tomllib
from pathlib import Path
from typing import Any

from labelsure.errors import InputError

CONFIG = "campaign.toml"
LEDGER = "ledger.sqlite"
LINK = "private-link.txt"


def read_settings(folder: Path) -> dict[str, Any]:
    path = folder / CONFIG
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except NotADirectoryError:
        raise InputError(f"{folder} is a file. Name the folder that holds {CONFIG}.") from None
    except FileNotFoundError:
        raise InputError(f"There is no {path}. Name a campaign's folder, or make one with: labelsure init") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as TOML in UTF-8: {error}") from None
