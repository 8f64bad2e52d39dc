"""A campaign's folder. This is all of the configuration that `status` needs, so it imports nothing heavy."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from labelsure.errors import InputError

CONFIG = "campaign.toml"
LEDGER = "ledger.sqlite"
LINK = "private-link.txt"
KEPT_TEXTS = "kept-texts.json"
KEPT_EMBEDDINGS = "kept-embeddings.npy"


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


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file whole or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    except (OSError, TypeError) as error:  # TOML has no None, for one
        raise InputError(f"Cannot write the arguments to {path}: {error}.") from None
    finally:
        draft.unlink(missing_ok=True)
