"""The nested JSON of Label Studio, Prolific and Argilla, as one flat record for each answer."""

from collections.abc import Iterator
from typing import Any

ANSWER = "answer."  # starts the name of the column for each question
STUDIO_ID = "studio id"


def flattened(record: dict[str, Any]) -> Iterator[dict[str, Any]] | tuple[dict[str, Any]]:
    if "annotations" in record and "data" in record:
        return _label_studio(record)
    if "participant_id" in record and isinstance(response := record.get("response"), dict):
        choices = [answer["value"] for answer in response.get("answer") or []]
        record = {key: value for key, value in record.items() if key != "response"}
        record[f"{ANSWER}{response.get('instruction_id')}"] = choices
    if "fields" in record and isinstance(record.get("responses"), dict):
        return (_argilla(record),)
    return (record,)


def _argilla(record: dict[str, Any]) -> dict[str, Any]:
    """The columns of its flat export."""
    row: dict[str, Any] = {"id": record.get("id")} | record["fields"]
    for question, responses in record["responses"].items():
        for suffix, key in ("", "value"), (".users", "user_id"), (".status", "status"):
            row[f"{question}.responses{suffix}"] = [response.get(key) for response in responses]
    return row


def _label_studio(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The columns of its CSV export. An `id` in the user's own data wins, so Label Studio's is kept apart too."""
    own_id = {"id": task.get("id"), STUDIO_ID: task.get("id")}
    row = own_id | task["data"] | {"annotation_id": None, "annotator": None}
    for annotation in task["annotations"]:
        author = annotation["completed_by"]
        own = {
            "annotation_id": annotation.get("id"),
            "annotator": author["id"] if isinstance(author, dict) else author,
            "was_cancelled": annotation.get("was_cancelled"),
        }
        for result in annotation["result"]:
            if result.get("type") in ("choices", "rating"):
                own[ANSWER + result["from_name"]] = result["value"][result["type"]]
        yield row | own
    if not task["annotations"]:
        yield row
