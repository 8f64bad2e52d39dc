import json
from typing import Annotated

import typer

from labelsure.cli.live import Folder, command, describe


def status(folder: Folder, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show a campaign's progress. It says what is settled, who is being waited for, and what was spent."""
    from labelsure.live.status import read_status

    now = read_status(folder)
    if as_json:
        print(json.dumps(now.to_json() if now else {"phase": "not-started", "assured": False}, indent=2))
    else:
        print(describe(now, folder) if now else f"Not started. Next: {command('run', folder)}")
