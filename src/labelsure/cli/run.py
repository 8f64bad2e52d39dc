from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from labelsure.cli.driving import Progress, introduce, say, stopping_gently
from labelsure.cli.live import Folder, describe, exit_for, expert_warning
from labelsure.errors import needs_extra

if TYPE_CHECKING:
    from labelsure.live.campaign import LiveCampaign
    from labelsure.live.state.status import Status

Yes = Annotated[bool, typer.Option("--yes", help="Agree to the work for the expert that is held back.")]


def run(
    folder: Folder,
    wait: Annotated[
        bool, typer.Option("--wait", help="Keep going while people answer, until the job is done.")
    ] = False,
    yes: Yes = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a campaign that was paused.")] = False,
) -> None:
    """Start or continue a campaign. It can be stopped at any moment, and nothing recorded is bought again."""
    with needs_extra("live"):
        from labelsure.live.campaign import LiveCampaign

    with LiveCampaign.start(folder) as campaign:
        if resume:
            campaign.pause(False)
        status = drive(campaign, wait=wait, yes=yes)
    print(describe(status, folder))
    raise exit_for(status)


def drive(campaign: LiveCampaign, *, wait: bool = False, yes: bool) -> Status:
    """Work until the job is done or has to wait."""
    with needs_extra("live"):
        from labelsure.live.runner.runner import Runner

    introduce(campaign)
    while True:
        runner = Runner(campaign, say)
        with stopping_gently(runner.stop):
            # The expert's limit stops it even with --wait, since it takes an answer from the user.
            status = runner.run(wait=wait, watch=Progress(runner.stop))
        if status.phase != "expert-limit" or not (yes or _agrees(status)):
            say("", end="")
            return status
        campaign.allow_expert(status.expert_wanted)


def _agrees(status: Status) -> bool:
    return sys.stdin.isatty() and typer.confirm(f"\n{expert_warning(status)} Go on?", err=True)
