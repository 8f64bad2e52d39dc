"""Tasks' image files."""

from pathlib import Path

from labelsure.errors import InputError
from labelsure.job.spec import JobSpec
from labelsure.live.campaign import LiveCampaign

_SHOWN_BY_BROWSERS = {".apng", ".avif", ".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".svg", ".webp"}


def image_file(job_spec: JobSpec, task: int, folder: Path) -> Path | None:
    """Only images are served from the folder, which also holds the ledger."""
    source = job_spec.image_source(task, folder)
    if not isinstance(source, Path):
        return None
    if source.suffix.lower() not in _SHOWN_BY_BROWSERS:
        raise InputError(
            f"{source} of the task {job_spec.tasks[task]!r} is not an image that every browser shows. "
            "Convert it to PNG or JPEG, and name the new file in the tasks."
        )
    return source


def check_images(campaign: LiveCampaign) -> None:
    """Before the first round, so that nobody is paid to skip a task that they cannot see."""
    with campaign.reading() as state:
        if state.job_spec.image and state.round == 0:
            for task in range(len(state.job_spec.tasks)):
                image_file(state.job_spec, task, campaign.folder)
