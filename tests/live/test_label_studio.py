"""One suite for a stand-in that replies in the shapes of `label_studio.json`, and for a real Label Studio.

For the real one, set LABELSURE_TEST_STUDIO to its program, and run in a network namespace, as it looks for Redis:
unshare -n sh -c 'ip link set lo up && pytest tests/live/test_label_studio.py'
"""

import json
import os
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
from PIL import Image

from labelsure.live.runner.runner import Runner
from labelsure.workers.label_studio import Project
from tests.live.endpoint import Response
from tests.live.jobs import Job, read_rows, simulated, truth, write_rows
from tests.live.postgres import free_port

TOKEN, OWNER, OTHER = "0123456789abcdef", "ana@example.com", "bo@example.com"
RECORDED = Path(__file__).with_name("label_studio.json")


class StandIn:
    def __init__(self):
        self.recorded = json.loads(RECORDED.read_text())
        self.projects, self.tasks = [], []

    def __call__(self, handler, body):
        path, query = (
            urlsplit(handler.path).path.strip("/").split("/")[1:],
            dict(parse_qsl(urlsplit(handler.path).query)),
        )
        if path == ["token", "refresh"]:
            return Response({"access": "short-lived"}) if body["refresh"] == "a.personal.token" else Response({}, 401)
        if handler.headers["Authorization"] not in (f"Token {TOKEN}", "Bearer short-lived"):
            return Response({"detail": "Invalid token."}, 401)
        match handler.command, path:
            case "GET", ["users"]:
                return Response(self.recorded["users"])
            case "POST", ["token"]:
                return Response({"token": "a.personal.token"})
            case "GET", ["projects"]:
                return Response({"count": len(self.projects), "results": self.projects})
            case "POST", ["projects"]:
                self.projects.append(self.recorded["project"] | body | {"id": len(self.projects) + 1})
                return Response(self.projects[-1], 201)
            case "GET", ["projects", number]:
                return Response(self.projects[int(number) - 1])
            case "POST", ["projects", number, "import"]:
                for row in body:
                    new = {"id": len(self.tasks) + 1, "project": int(number), "annotations": []}
                    self.tasks.append(self.recorded["task"] | row | new)
                return Response({"task_count": len(body)}, 201)
            case "GET", ["tasks"]:
                own = [task for task in self.tasks if task["project"] == int(query["project"])]
                page = own[(int(query.get("page", 1)) - 1) * 40 :][:40]  # as a server that caps its pages
                return Response({"total": len(own), "tasks": page}) if page or not own else Response({}, 404)
            case "POST", ["tasks", number, "annotations"]:
                annotations = self.tasks[int(number) - 1]["annotations"]
                annotations.append(self.recorded["task"]["annotations"][0] | body | {"id": len(annotations) + 1})
                return Response(annotations[-1], 201)


@pytest.fixture(scope="module")
def real_studio(tmp_path_factory):
    if "LABELSURE_TEST_STUDIO" not in os.environ:
        pytest.skip("needs the label-studio program in LABELSURE_TEST_STUDIO")
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this in a network namespace of its own"
    port, quiet = free_port(), {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false"}
    quiet |= {
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        "LABEL_STUDIO_BASE_DATA_DIR": tmp_path_factory.mktemp("studio"),
    }
    options = f"start --no-browser --internal-host 127.0.0.1 --port {port} --username {OWNER} --password for-this-test"
    command = [
        os.environ["LABELSURE_TEST_STUDIO"],
        *options.split(),
        "--user-token",
        TOKEN,
        "--enable-legacy-api-token",
    ]
    with subprocess.Popen(
        command, env=os.environ | quiet, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            Studio(f"http://127.0.0.1:{port}").call("POST", "users/", json={"email": OTHER, "username": "bo"})
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


class Studio:
    """What people do in Label Studio, through its API."""

    def __init__(self, url):
        self.url = url

    def call(self, method, path, **arguments):
        headers = {"Authorization": f"Token {TOKEN}"}
        reply = httpx.request(method, f"{self.url}/api/{path}", headers=headers, timeout=300, **arguments)
        return reply.raise_for_status().json()

    def worker(self, name="ana", **more):
        place = {"url": self.url, "api_key_env": "STUDIO_TOKEN", "user": OWNER}
        return {"name": name, "kind": "label-studio", "price": 0.05, **place, **more}

    def tasks(self, job):
        mark = job.status()["commitment"][:12]
        [project] = [found for found in self.call("GET", "projects")["results"] if mark in found["description"]]
        tasks, total = [], 1
        while len(tasks) < total:
            where = {"project": project["id"], "fields": "all", "page_size": 40, "page": len(tasks) // 40 + 1}
            page = self.call("GET", "tasks", params=where)
            tasks, total = tasks + page["tasks"], page["total"]
        return tasks

    def annotate(self, task, label, **more):
        result = [{"from_name": "label", "to_name": "question", "type": "choices", "value": {"choices": [label]}}]
        self.call("POST", f"tasks/{task['id']}/annotations/", json={"result": result if label else [], **more})


@pytest.fixture(params=["stand-in", "real"])
def studio(request, serve, monkeypatch):
    monkeypatch.setenv("STUDIO_TOKEN", TOKEN)
    return Studio(serve(StandIn()) if request.param == "stand-in" else request.getfixturevalue("real_studio"))


def test_an_expert_in_label_studio_gets_a_job_certified(studio, tmp_path):
    job = Job(tmp_path, 150, max_error=0.2, expert=studio.worker("lead"), workers=[simulated("model")])
    while job("run", "--yes").code == 3:
        for task in studio.tasks(job):
            number = task["data"]["number"]
            assert task["data"] == {"number": number, "question": f"Spam? message {number}"}
            if not task["annotations"]:
                studio.annotate(task, truth(number))
    job.certify()
    assert len(studio.tasks(job)) == job.worker("lead")["answers"]
    assert "lead" in job("payouts").text


def test_a_crash_during_the_import_duplicates_nothing(studio, tmp_path, monkeypatch):
    def crash(project, tasks):
        send(project, tasks[:50])
        raise MemoryError

    job, send = Job(tmp_path, 80, workers=[studio.worker()], policy="majority"), Project._send
    with monkeypatch.context() as patched:
        patched.setattr(Project, "_send", lambda project, tasks: tasks and crash(project, tasks))
        with pytest.raises(MemoryError):
            job("run")
    assert len(studio.tasks(job)) == 50
    assert [job("run").code for _ in range(2)] == [3, 3]
    assert sorted(task["data"]["number"] for task in studio.tasks(job)) == list(range(80))


class BehindProxy(StandIn):
    def __init__(self, limit):
        super().__init__()
        self.limit, self.sizes = limit, []

    def __call__(self, handler, body):
        if handler.path.endswith("/import"):
            self.sizes.append(int(handler.headers["Content-Length"]))
            if self.sizes[-1] > self.limit:
                return Response("<h1>413 Request Entity Too Large</h1>", 413)
        return super().__call__(handler, body)


def run_with_images(folder, url, sizes):
    job = Job(folder, len(sizes), image="photo", workers=[Studio(url).worker()], policy="majority")
    rows = [row | {"photo": f"{row['task']}.png"} for row in read_rows(folder / "tasks.csv")]
    for row, size in zip(rows, sizes, strict=True):
        Image.new("L", (1000, size // 1000)).save(folder / row["photo"], compress_level=0)
    write_rows(folder / "tasks.csv", rows)
    return job, job("run")


def test_imports_are_filled_up_to_a_size(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIO_TOKEN", TOKEN)
    url = serve(studio := BehindProxy(2**20))
    assert run_with_images(tmp_path / "images", url, [200_000] * 9)[1].code == 3
    assert Job(tmp_path / "texts", 2000, workers=[Studio(url).worker()], policy="majority")("run").code == 3
    assert (len(studio.tasks), len(studio.sizes)) == (2009, 4)
    assert max(studio.sizes) <= studio.limit


def test_a_task_that_is_too_large_is_named_and_holds_up_no_other(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIO_TOKEN", TOKEN)
    studio = BehindProxy(100_000)
    job, ran = run_with_images(tmp_path, serve(studio), [30_000] * 3 + [900_000] + [30_000] * 4)
    assert (ran.code, "the task 't3' as too large" in ran.text, len(studio.tasks)) == (3, True, 7)
    studio.limit = 10**7
    assert "too large" not in job("run").text
    assert sorted(task["data"]["number"] for task in studio.tasks) == list(range(8))


def test_author_and_label_are_checked_and_the_first_answer_counts(studio, tmp_path):
    labels = ["spam", "ham", '$5 <&">']
    job = Job(tmp_path, 6, labels=labels, workers=[studio.worker()], policy="majority")
    job("run")
    tasks = sorted(studio.tasks(job), key=lambda task: task["data"]["number"])
    other = next(user["id"] for user in studio.call("GET", "users/") if user["email"] == OTHER)
    studio.annotate(tasks[0], "spam", completed_by=other)
    studio.annotate(tasks[1], "eggs")
    studio.annotate(tasks[2], None, was_cancelled=True)
    studio.annotate(tasks[3], "ham")
    studio.annotate(tasks[3], "spam")
    studio.annotate(tasks[4], '\u2060$\u20605 <&">')
    text = job("run").text
    assert ("by someone else" in text, "not one of the labels" in text) == (True, True)
    assert {answer.task: answer.label for answer in job.answers()} == {"t2": None, "t3": "ham", "t4": labels[2]}


def test_a_waiting_run_polls_with_a_personal_token(studio, tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIO_TOKEN", studio.call("POST", "token/")["token"])
    job = Job(tmp_path, 3, workers=[studio.worker(poll_seconds=0.2)], policy="majority")
    job("run")
    tasks, looks = studio.tasks(job), iter(range(2000))

    def watch(status):
        if next(looks) % 5 == 4 and tasks:
            studio.annotate(tasks.pop(), "ham")

    with job.start() as campaign:
        assert Runner(campaign).run(wait=True, watch=watch).phase == "done"
    assert len(studio.tasks(job)) == 3


def test_a_wrong_token_or_user_stops_with_that_cause(studio, tmp_path, monkeypatch):
    job = Job(tmp_path, 3, workers=[studio.worker(user="nobody@example.com")], policy="majority")
    code, text = job("run")
    assert (code, "has no user" in text) == (1, True)
    monkeypatch.setenv("STUDIO_TOKEN", "not-the-token")
    code, text = job("run")
    assert (code, "STUDIO_TOKEN" in text, "not-the-token" in text) == (1, True, False)


def test_a_dead_label_studio_is_reported(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIO_TOKEN", TOKEN)
    job = Job(tmp_path, 3, workers=[Studio(serve(lambda *_: Response("down", 503))).worker()], policy="majority")
    code, text = job("run")
    assert (code, "status 503" in text, job.worker("ana")["waiting"]) == (1, True, 3)
