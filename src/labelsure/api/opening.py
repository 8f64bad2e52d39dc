"""Opening a program's campaign, in memory or in a folder."""

from contextlib import ExitStack
from pathlib import Path

from labelsure.errors import needs_extra
from labelsure.live.config.folder import make_folder
from labelsure.live.config.settings import Config
from labelsure.live.core import CampaignCore
from labelsure.live.storage.memory import MemoryStorage
from labelsure.policies import Policy


def open_campaign(config: Config, policy: Policy, folder: Path | None, resources: ExitStack) -> CampaignCore:
    if folder is None:
        return CampaignCore(MemoryStorage(config, policy))
    with needs_extra("live"):
        from labelsure.live.campaign import LiveCampaign
    make_folder(folder)
    return resources.enter_context(LiveCampaign.connect(folder, config, policy, asks_first=False))
