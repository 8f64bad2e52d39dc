"""What an LLM is sent about a task."""

import json
from typing import Any

from labelsure.job import question
from labelsure.job.spec import JobSpec
from labelsure.workers.specs import Llm

BYTES_PER_TOKEN = 4  # in most prose
REMINDER = "\n\nReply with the JSON alone, and choose exactly one of the labels."
_TEMPLATE_TOKENS = 200  # allowed for the reminder, and for what a server adds around the messages


class Prompt:
    def __init__(self, spec: Llm, job_spec: JobSpec) -> None:
        self.template, self._job_spec = spec.prompt or job_spec.question, job_spec
        self.instruction = (
            'Answer with JSON only, in the form {"label": "..."}. '
            f"The label must be one of: {json.dumps(job_spec.labels, ensure_ascii=False)}{job_spec.legend}"
        )
        schema = {
            "type": "object",
            "properties": {"label": {"type": "string", "enum": job_spec.labels}},
            "required": ["label"],
            "additionalProperties": False,
        }
        self.format: dict[str, Any] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": True, "schema": schema},
        }
        self.fixed_tokens = len(self.instruction.encode()) + len(json.dumps(self.format)) + _TEMPLATE_TOKENS

    def text(self, task: int) -> str:
        return question.fill(self.template, self._job_spec.row(task))

    def most_tokens(self, task: int) -> int:
        """A bound for any tokenizer, since no token is shorter than a byte."""
        return len(self.text(task).encode()) + self.fixed_tokens

    def likely_tokens(self, size: float) -> int:
        """For a text of this many bytes."""
        return round((size + len(self.instruction)) / BYTES_PER_TOKEN) + 20
