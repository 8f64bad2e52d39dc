"""Simulated workers, all at once. They speak HTTP by hand, since a client library would cost more than the server."""

import asyncio
import json
import random
import time
from contextlib import suppress

from tests.live.jobs import opinion
from tests.web.serving import number


class Crowd:
    def __init__(self, requester, size):
        """Invite everyone before the first round."""
        requester.post("pause", paused=True)
        self.keys = {f"w{i}": requester.post("invite", name=f"w{i}", price=0.01)["key"] for i in range(size)}
        requester.post("pause", paused=False)
        self.port = requester.http.base_url.port
        self.sent, self.confirmed = set(), set()  # of (task, worker, label)
        self.times = []  # when each answer was sent, and when confirmed

    def work(self, seconds_each=0, most_seconds=600):
        """Answer until the job is done or the time is up. A worker who gets no reply sends the same again."""

        async def everyone():
            await asyncio.gather(*(self._work(name, seconds_each) for name in self.keys))

        with suppress(TimeoutError):
            asyncio.run(asyncio.wait_for(everyone(), most_seconds))

    async def _work(self, name, seconds_each):
        line, luck = _Line(self.port, self.keys[name]), random.Random(name)
        work = await line.call("GET /api/work")
        while work["state"] != "done":
            if task := work["task"]:
                await asyncio.sleep(luck.uniform(0, 2 * seconds_each))
                label = opinion(name, number(task["question"]), 0.9)
                self.sent.add(answer := (f"t{number(task['question'])}", name, label))
                start = time.perf_counter()
                work = await line.call("POST /api/answer", json.dumps({"task": task["id"], "label": label}))
                self.times.append((start, time.perf_counter()))
                self.confirmed.add(answer)
            else:
                work = await line.call("GET /api/work?wait=true")
        line.close()


class _Line:
    def __init__(self, port, key):
        self._port, self._key, self._streams = port, key, None

    async def call(self, request, body=""):
        while True:
            try:
                status, reply = await self._exchange(request, body)
                if status != 429:
                    assert status == 200, reply
                    return reply
            except (OSError, asyncio.IncompleteReadError):
                self.close()
            await asyncio.sleep(0.5)

    def close(self):
        if self._streams:
            self._streams[1].close()
        self._streams = None

    async def _exchange(self, request, body):
        reader, writer = self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        writer.write(
            f"{request} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {self._key}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        length = int(head.partition(b"content-length:")[2].split()[0])
        return int(head.split()[1]), json.loads(await reader.readexactly(length))
