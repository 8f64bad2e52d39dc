"""The certificate of a campaign. docs/certificate.md says what it can and cannot prove."""

import hashlib
import json
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field

Format = Literal["labelsure certificate 1", "labelsure certificate 2", "labelsure certificate 3"]
FORMATS: tuple[Format, ...] = get_args(Format)


class Expert(BaseModel):
    name: str
    kind: str
    identity: str
    team: list[str]
    held_labels: int  # declared to be the expert's, rather than asked for by this campaign


class Audit(BaseModel):
    secret: str = Field(pattern=r"^([0-9a-f]{2})+$")
    max_strikes: int = Field(ge=0, lt=2**53)  # 0 if nothing was released
    rate: float = Field(ge=0, le=1)
    earlier_looks: list[tuple[int, Annotated[float, Field(ge=0, le=1)]]] = []  # only in format 3: strikes and rate
    releases: list[tuple[str, str]]  # each task with its frozen label, in order
    audited: list[int]  # positions in `releases`
    struck: list[int]
    expert_labels: dict[str, str | None]


class Certificate(BaseModel):
    format: Format = FORMATS[0]
    assured: bool
    promise: str
    tasks: int = Field(ge=1, lt=2**53)
    max_error: float = Field(ge=0, lt=1)
    confidence: float = Field(gt=0, lt=1)
    question: str
    labels: list[str]
    expert: Expert
    labels_sha256: str
    secret_sha256: str
    audit: Audit | None  # None unless assured: the secret would give away the coins still to come
    duplicates: dict[str, str] | None = None  # from format 2: for a row, the identical one that was asked about
    sha256: str = ""  # of all the rest

    def to_json(self) -> str:
        return self.model_dump_json(exclude=self._absent) + "\n"

    def digest(self) -> str:
        return fingerprint(self.model_dump(exclude={"sha256": True, **self._absent}))

    @property
    def unlabelled(self) -> int:
        """The rows that the expert skipped."""
        skipped = {task for task, label in self.audit.expert_labels.items() if label is None} if self.audit else set()
        return len(skipped) + sum(task in skipped for task in (self.duplicates or {}).values())

    @property
    def _absent(self) -> dict[str, Any]:
        """The fields that an earlier format lacks, where they are not needed."""
        absent: dict[str, Any] = {} if self.duplicates else {"duplicates": True}
        return absent if self.audit and self.audit.earlier_looks else absent | {"audit": {"earlier_looks"}}


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
