from typing import Annotated

import typer

from labelsure.cli.driving import Progress, introduce, say, stopping_gently
from labelsure.cli.live import Folder
from labelsure.errors import needs_extra


def serve(
    folder: Folder,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="Where to listen. Anything but loopback needs TLS in front.")] = "127.0.0.1",
    url: Annotated[str | None, typer.Option(help="The address of a proxy in front, for the links.")] = None,
    new_key: Annotated[bool, typer.Option("--new-key", help="Replace the requester's link.")] = False,
) -> None:
    """Run a campaign, with pages for the workers, the expert and you, and a JSON API."""
    with needs_extra("web"):
        from labelsure.live.campaign import LiveCampaign
        from labelsure.web.server import Server

    with LiveCampaign.start(folder) as campaign, Server.start(campaign, host, port, url, say) as server:
        introduce(campaign)
        with stopping_gently(server.stop):
            path = server.write_link(renew=new_key)
            step = f"Open the private link in {path}" if path else "Use the link that you have, or add --new-key."
            print(f"Serving at {server.address}. {step}", flush=True)
            server.run(Progress())
