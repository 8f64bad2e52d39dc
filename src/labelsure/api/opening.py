"""From the arguments of a call to an open campaign, in memory or in a folder."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from labelsure.errors import InputError, needs_extra
from labelsure.live.config.folder import CONFIG, read_settings
from labelsure.live.config.settings import Config, explaining
from labelsure.live.core import CampaignCore
from labelsure.live.storage.memory import MemoryStorage
from labelsure.policies import Policy
from labelsure.workers.specs import IN_MEMORY


def whole_settings(arguments: dict[str, Any], folder: Path | None) -> dict[str, Any]:
    """In a folder, the keys that a call has no argument for stay as they were written."""
    saved = read_settings(folder) if folder and (folder / CONFIG).exists() else {}
    if "tasks" in saved:
        raise InputError(f"{folder} holds a campaign with a tasks file. Use `labelsure run`, or name another folder.")
    return {key: value for key, value in (saved | arguments).items() if value is not None}


def check_settings(settings: dict[str, Any], folder: Path | None) -> Config:
    with explaining("The arguments need mending"):
        return Config.model_validate(settings, context=None if folder else IN_MEMORY)


def open_campaign(config: Config, policy: Policy, folder: Path | None, resources: ExitStack) -> CampaignCore:
    if folder is None:
        return CampaignCore(MemoryStorage(config, policy))
    with needs_extra("live"):
        from labelsure.live.campaign import LiveCampaign
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Name another.") from None
    return resources.enter_context(LiveCampaign.connect(folder, config, policy, asks_first=False))
