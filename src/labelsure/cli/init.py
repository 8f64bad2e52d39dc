from labelsure.cli.live import Folder, command


def init(folder: Folder) -> None:
    """Make a campaign's folder. Its commented campaign.toml runs as it is."""
    from labelsure.live.config import starter

    if starter.create(folder):
        print(f"Made {folder}, with generated tasks and simulated workers. Try it: {command('run', folder)}")
    else:
        print(f"Wrote {folder / 'campaign.toml'}. Edit it to fit your tasks.csv, then: {command('run', folder)}")
