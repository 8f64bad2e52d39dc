"""The ask/tell engine, in integer codes. `labelsure.Campaign` puts users' names on it."""

import hashlib
import secrets

from labelsure.engine.core import Engine, Stop
from labelsure.engine.outcome import Outcome
from labelsure.engine.state import AuditSoFar, Job, State

__all__ = ["AuditSoFar", "Engine", "Job", "Outcome", "State", "Stop", "new_secret"]


def new_secret(seed: object = None) -> bytes:
    """The source of a campaign's coins. A seed makes them repeatable, which is for tests and experiments only."""
    return secrets.token_bytes(32) if seed is None else hashlib.sha256(f"labelsure {seed}".encode()).digest()
