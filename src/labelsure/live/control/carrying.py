"""Telling the expert's exported labels from others, so that a new campaign can take them over."""

import hashlib
import json
from collections.abc import Iterable

from labelsure.live.state.state import CampaignState

COLUMN = "fingerprint"


def fingerprints(state: CampaignState, tasks: Iterable[int], labels: Iterable[int]) -> list[str]:
    """Equal only where the same expert was shown the same question and choices, and gave the same label."""
    expert, job_spec = state.expert, state.job_spec
    common = json.dumps([expert.name, expert.kind, expert.identity, expert.endpoint, sorted(job_spec.labels)])
    facts = (
        json.dumps(
            [
                common,
                job_spec.ask(task),
                job_spec.image and job_spec.columns[job_spec.image][task],
                job_spec.labels[label],
            ]
        )
        for task, label in zip(tasks, labels, strict=True)
    )
    # The letter in front keeps a spreadsheet from reading a number.
    return ["f" + hashlib.sha256(text.encode()).hexdigest()[:15] for text in facts]
