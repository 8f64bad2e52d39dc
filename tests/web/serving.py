"""Real servers on loopback, in this process or in one of their own, and clients for them."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from labelsure.web.server import Server
from tests.live.jobs import truth


def until(find, seconds=60):
    """Wait for `find` to return something true."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def number(question):
    return int(question.split()[-1])


def prolific_id(number):
    return f"{0x60FFE5C8371090C7041D0000 + number:x}"


def hire(requester, **name_to_price):
    """Invite people, all before the first round."""
    requester.post("pause", paused=True)
    people = [requester.new("invite", name=name, price=price) for name, price in name_to_price.items()]
    requester.post("pause", paused=False)
    return people


def finish(requester, *people):
    """Have these people answer until the job is done, and return its status."""

    def step():
        for person in people:
            person.answer()
        status = requester.get("overview")["status"]
        if status["phase"] == "expert-limit":
            requester.post("allow-expert")
        return status["phase"] == "done" and status

    return until(step, 120)


class Client:
    """Calls the API with one key."""

    def __init__(self, http, key):
        self.http, self.key = http, key
        self.link = f"{http.base_url.join('/')}#{key}"

    def send(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.key}"}
        return self.http.request("GET" if body is None else "POST", f"/api/{path}", json=body, headers=headers)

    def get(self, path):
        return self._patiently(path, None)

    def post(self, path, **body):
        return self._patiently(path, body)

    def new(self, path, **body):
        """A client with the key that this call makes."""
        return self.with_key(self.post(path, **body)["key"])

    def with_key(self, key):
        return Client(self.http, key)

    def member(self, name):
        return next(member for member in self.get("overview")["members"] if member["name"] == name)

    def phase(self):
        return self.get("overview")["status"]["phase"]

    def task(self):
        return until(lambda: self.get("work")["task"])

    def answer(self, most=10**6, label_of=truth):
        """Answer the tasks that are waiting, and return their ids."""
        work, done = self.get("work"), []
        while (task := work["task"]) and len(done) < most:
            work = self.post("answer", task=task["id"], label=label_of(number(task["question"])))
            done.append(task["id"])
        return done

    def _patiently(self, path, body):
        while (reply := self.send(path, body)).status_code == 429:
            time.sleep(0.2)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None


@contextmanager
def connect(link):
    url, _, key = link.partition("#")
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
        yield Client(http, key)


@contextmanager
def in_thread(job, url=None):
    """Yield the requester's client, which has the `job`."""
    with (
        job.start() as campaign,
        Server.start(campaign, "127.0.0.1", 0, url, print) as server,
        ThreadPoolExecutor(1) as thread,
        connect(f"{server.address}/#{server.write_link(renew=True).read_text().split('#')[1].strip()}") as requester,
    ):
        requester.job = job
        running = thread.submit(server.run, lambda status: None)
        try:
            yield requester
        finally:
            server.stop()
            running.result()


@contextmanager
def in_process(job, port=0, *options):
    """Yield the process of `labelsure serve`, and the requester's link. All its output goes to serve.log."""
    command = [sys.executable, "-m", "labelsure", "serve", job.folder, "--port", str(port), *options]
    with (
        (job.folder / "serve.log").open("a") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            line = process.stdout.readline().strip()
            assert line, (job.folder / "serve.log").read_text()
            print(line, file=log, flush=True)
            yield process, (job.folder / "private-link.txt").read_text().strip()
        finally:
            process.kill()
