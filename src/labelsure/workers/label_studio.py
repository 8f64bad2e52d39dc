"""One person's project in Label Studio, whose free edition assigns no tasks, and checks neither author nor label."""

from collections.abc import Iterator
from datetime import timedelta
from email.utils import parsedate_to_datetime
from itertools import count
from json import dumps
from typing import Any
from xml.sax.saxutils import quoteattr

import httpx

from labelsure.codes import SKIPPED
from labelsure.errors import RunError
from labelsure.workers.base import Context, PolledConnector, UnreachableError
from labelsure.workers.http import quoted, read_key
from labelsure.workers.specs import LabelStudio

_PAGE, _PAGE_WITH_IMAGES = 500, 50  # tasks in one reply, which repeats every image that was sent as data
_IMPORT_BYTES = 1_000_000  # nginx, which often stands in front, refuses over 1 MiB by default
_OVERLAP = timedelta(minutes=1)  # between polls, for changes that were being saved during the last one


class _TooLargeError(RunError):
    """Label Studio, or a proxy in front of it, refused a request for its size."""


class Project(PolledConnector):
    def __init__(self, spec: LabelStudio, context: Context) -> None:
        job_spec, folder, campaign, _ = context
        self.seconds_between_polls = spec.poll_seconds
        self._spec, self._folder, self._job_spec = spec, folder, job_spec
        self._key = read_key(spec.api_key_env, spec.name) or ""
        self._authorization = f"Token {self._key}"
        self._mark = f"labelsure {campaign[:12]} {spec.name}"  # how the project is found again
        # A "$" in the labelling configuration would name a variable, unless invisible joiners set it apart.
        self._choice_to_label = {
            label.replace("$", "\u2060$\u2060"): code for code, label in enumerate(job_spec.labels)
        }
        self._id = self._user = 0
        self._since: str | None = None
        self._present: set[int] = set()
        self._too_large: dict[int, str] = {}  # what to say of each such task

    def exchange(self, wanted: list[int]) -> tuple[dict[int, int], list[str]]:
        """Add the wanted tasks that are not there yet. Return recent answers by task, and what was refused."""
        with httpx.Client(base_url=self._spec.url, timeout=120) as self._client:
            try:
                if not self._id:
                    self._find()
                answers, refusals = self._collect()
                self._send([task for task in wanted if task not in self._present and task not in self._too_large])
            except (ValueError, LookupError, TypeError) as error:
                raise RunError(f"{self._spec.url} does not answer like Label Studio ({error!r}). Check url.") from error
            except UnreachableError:
                self._id = 0  # start afresh: an import may have been cut short, or the project deleted
                raise
        return answers, [*refusals, *self._too_large.values()]

    def _find(self) -> None:
        users = {user["email"].casefold(): user["id"] for user in self._call("GET", "users/").json()}
        if self._spec.user.casefold() not in users:
            raise RunError(f"Label Studio has no user {self._spec.user!r}. Ask them to sign up, or mend `user`.")
        self._user, self._since, self._present = users[self._spec.user.casefold()], None, set()
        found = [project for project in self._pages("projects", "results") if project["description"] == self._mark]
        if not found:
            title = f"{self._spec.name[:30]} (labelsure {self._mark.split()[1][:6]})"
            settings = {"title": title, "description": self._mark, "label_config": self._layout()}
            found = [self._call("POST", "projects", json=settings).json()]
        self._id = min(project["id"] for project in found)

    def _layout(self) -> str:
        image = '<Image name="image" value="$image"/>' if self._job_spec.image else ""
        choices = "".join(f"<Choice value={quoteattr(choice)}/>" for choice in self._choice_to_label)
        return (
            f'<View><Text name="question" value="$question"/>{image}'
            f'<Choices name="label" toName="question" choice="single" required="true">{choices}</Choices></View>'
        )

    def _collect(self) -> tuple[dict[int, int], list[str]]:
        began = parsedate_to_datetime(self._call("GET", f"projects/{self._id}").headers["Date"])
        recent = {"filter": "filter:tasks:updated_at", "operator": "greater", "type": "Datetime", "value": self._since}
        query = {"ordering": ["tasks:id"], "filters": {"conjunction": "and", "items": [recent] if self._since else []}}
        answers: dict[int, int] = {}
        refusals = []
        for item in self._pages("tasks", "tasks", project=self._id, fields="all", query=dumps(query)):
            task = item["data"].get("number")
            if not isinstance(task, int) or not 0 <= task < len(self._job_spec.tasks):
                continue  # added by hand
            self._present.add(task)
            for annotation in sorted(item["annotations"], key=lambda annotation: annotation["id"]):
                label = self._read(annotation)
                if isinstance(label, int):
                    answers.setdefault(task, label)
                elif task not in answers:
                    refusals.append(
                        f"In Label Studio, task {item['id']} of {self._spec.name!r} {label}. "
                        "Delete that annotation there, so that they can answer it."
                    )
        self._since = (began - _OVERLAP).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        return answers, refusals

    def _read(self, annotation: dict[str, Any]) -> int | str:
        """The label, or what is wrong with the annotation."""
        if annotation["completed_by"] != self._user or annotation.get("updated_by") not in (None, self._user):
            return "was answered or changed by someone else"
        if annotation["was_cancelled"]:
            return SKIPPED
        match annotation["result"]:
            case [{"value": {"choices": [str(choice)]}}] if choice in self._choice_to_label:
                return self._choice_to_label[choice]
        return "has an answer that is not one of the labels"

    def _send(self, tasks: list[int]) -> None:
        """Import the tasks, as many at a time as fit. One that passes the limit by itself goes alone."""
        rows: dict[int, str] = {}
        size = 0
        for task in tasks:
            row = dumps({"data": self._data(task)})  # ASCII, so its length is its size
            if rows and size + len(row) > _IMPORT_BYTES:
                self._import(rows)
                rows, size = {}, 0
            rows[task] = row
            size += len(row) + 1
        if rows:
            self._import(rows)

    def _import(self, task_to_row: dict[int, str]) -> None:
        try:
            self._call("POST", f"projects/{self._id}/import", content=f"[{','.join(task_to_row.values())}]")
        except _TooLargeError:
            rows = list(task_to_row.items())
            if half := len(rows) // 2:
                self._import(dict(rows[:half]))
                self._import(dict(rows[half:]))
            else:
                [(task, row)] = rows
                self._too_large[task] = (
                    f"{self._spec.url} refuses the task {self._job_spec.tasks[task]!r} as too large "
                    f"({len(row):,} bytes). Raise the upload limit of Label Studio or of its proxy, or shrink "
                    "the image, and run again."
                )
        else:
            self._present.update(task_to_row)

    def _data(self, task: int) -> dict[str, Any]:
        image = {"image": self._job_spec.image_url(task, self._folder) or ""} if self._job_spec.image else {}
        return {"number": task, "question": self._job_spec.ask(task), **image}

    def _pages(self, path: str, field: str, **parameters: Any) -> Iterator[dict[str, Any]]:
        seen, size = 0, _PAGE_WITH_IMAGES if self._job_spec.image else _PAGE
        for page in count(1):
            body = self._call("GET", path, params={**parameters, "page": page, "page_size": size}).json()
            yield from body[field]
            seen += len(body[field])
            if not body[field] or seen >= body.get("total", body.get("count")):  # the page after the last is an error
                return

    def _call(self, method: str, path: str, **arguments: Any) -> httpx.Response:
        def send() -> httpx.Response:
            headers = {"Authorization": self._authorization, "Content-Type": "application/json"}
            return self._client.request(method, f"/api/{path}", headers=headers, **arguments)

        try:
            response = send()
            if response.status_code == 401 and self._key.count(".") == 2:  # a personal token buys a short-lived one
                refreshed = self._client.post("/api/token/refresh/", json={"refresh": self._key})
                if refreshed.is_success:
                    self._authorization = f"Bearer {refreshed.json()['access']}"
                    response = send()
        except httpx.RequestError as error:
            raise UnreachableError(f"{self._spec.url} gives no answer ({quoted(error, self._key)})") from None
        if response.is_success:
            return response
        cause = f"{self._spec.url} gave status {response.status_code} ({quoted(response.text, self._key)})"
        if response.is_server_error or response.status_code in (404, 408, 429):
            raise UnreachableError(cause)
        remedy = f"Put a valid token in {self._spec.api_key_env}" if response.status_code in (401, 403) else "Check url"
        kind = _TooLargeError if response.status_code == 413 else RunError
        raise kind(f"{self._spec.name!r} cannot work: {cause}. {remedy}, and run again.")
