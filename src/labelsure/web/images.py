"""Tasks' image files."""

from pathlib import Path

from labelsure.errors import InputError
from labelsure.live.campaign import LiveCampaign
from labelsure.live.terms import Terms

_SHOWN_BY_BROWSERS = {".apng", ".avif", ".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".svg", ".webp"}


def image_file(terms: Terms, task: int, folder: Path) -> Path | None:
    """Only images are served from the folder, which also holds the ledger."""
    source = terms.image_source(task, folder)
    if not isinstance(source, Path):
        return None
    if source.suffix.lower() not in _SHOWN_BY_BROWSERS:
        raise InputError(
            f"{source} of the task {terms.tasks[task]!r} is not an image that every browser shows. "
            "Convert it to PNG or JPEG, and name the new file in the tasks."
        )
    return source


def check_images(campaign: LiveCampaign) -> None:
    """Before the first round, so that nobody is paid to skip a task that they cannot see."""
    with campaign.reading() as book:
        if book.terms.image and book.state.round == 0:
            for task in range(len(book.terms.tasks)):
                image_file(book.terms, task, campaign.folder)
