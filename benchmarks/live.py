"""Live campaigns: the ledger, `status`, and `run` against an endpoint that takes 200 ms."""

import asyncio
import json
import re
import sqlite3
import subprocess
import threading
import time
from functools import partial
from pathlib import Path

from benchmarks import LABELSURE, Case
from benchmarks.startup import CROWD_KIT

BATCH, CONCURRENCY, LATENCY = 1000, 32, 0.2
SETTINGS = """
tasks = "tasks.csv"
labels = ["spam", "ham"]
question = "Is this spam? {text}"
budget = 1e9
expert = { name = "lead", kind = "simulated", price = 0.5 }
"""


def cases(quick):
    answers = 8000 if quick else 1_000_000
    yield Case(
        "live/record",
        partial(record, answers),
        partial(plain_rows, answers),
        "sqlite3, a row for each answer",
        aim="20,000 answers a second",
    )
    yield Case("live/reopen", reopen, aim="seconds", prepare=partial(answer_one_by_one, answers))
    status = [*LABELSURE, "status", "."]
    prepare = partial(answer_in_batches, answers)
    yield Case("live/status", status, CROWD_KIT, "import crowdkit.aggregation", time=0.5, prepare=prepare, repeats=5)
    yield Case("live/run", partial(run, 100 if quick else 10_000), aim="90% of what the concurrency allows")


def write_job(tasks, workers):
    rows = (f"t{i},message {i},{'ham' if i % 2 else 'spam'}\n" for i in range(tasks))
    Path("tasks.csv").write_text("task,text,truth\n" + "".join(rows))
    Path("campaign.toml").write_text(f"{SETTINGS}workers = [{', '.join(workers)}]\n")


def ask(answers):
    """Leave a campaign with this many open requests, four for each task."""
    import numpy as np

    from labelsure.engine import events
    from labelsure.live.campaign import LiveCampaign
    from labelsure.live.storage.ledger import log

    write_job(answers // 4, [f'{{ name = "{name}", kind = "simulated", price = 0.001 }}' for name in "abcd"])
    workers, tasks = np.divmod(np.arange(answers, dtype=np.int32), answers // 4)
    asked = events.Requested(1, tasks, workers, np.full(answers, 10**9), np.zeros(answers, np.int8))
    with LiveCampaign.start(Path()) as campaign, campaign.reading() as state, campaign.ledger.writing() as connection:
        log.append(connection, state.last, time.time(), [asked])
    return LiveCampaign.open(Path())


def record(answers):
    import numpy as np

    opening = ask(answers)

    def work():
        with opening as campaign:
            start = time.perf_counter()
            for ids in np.arange(answers).reshape(-1, BATCH):
                with campaign.writing() as change:
                    change.engine.tell(ids, (ids % 2).astype(np.int32))
        return {"answers a second": answers / (time.perf_counter() - start)}

    return work


def plain_rows(answers):
    database = sqlite3.connect("plain.sqlite")
    database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE answers (id INTEGER PRIMARY KEY, label, cost)")

    def work():
        for start in range(0, answers, BATCH):
            with database:
                rows = ((request, request % 2, 10**9) for request in range(start, start + BATCH))
                database.executemany("INSERT INTO answers VALUES (?, ?, ?)", rows)

    return work


def answer_in_batches(answers):
    record(answers)()


def answer_one_by_one(answers):
    """The slowest ledger to reopen: each answer is a record of its own."""
    import numpy as np

    from labelsure.engine import events
    from labelsure.live.storage.ledger import log

    rest = np.zeros(1, np.int32), np.ones(1, np.float32), np.full(1, 10**9)
    with ask(answers) as campaign, campaign.reading() as state, campaign.ledger.writing() as connection:
        for ids in np.arange(answers).reshape(-1, BATCH, 1):
            log.append(connection, state.last + ids.item(0), time.time(), [events.Answered(one, *rest) for one in ids])


def reopen():
    from labelsure.live.campaign import LiveCampaign

    def work():
        with LiveCampaign.open(Path()) as campaign:
            return {"answers": f"{sum(worker.answers for worker in campaign.status().workers):,}"}

    return work


def run(tasks):
    calls = []

    async def respond(reader, writer):
        while length := re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n")):
            number = int(re.search(rb"message (\d+)", await reader.readexactly(int(length[1])))[1])
            calls.append(time.perf_counter())
            await asyncio.sleep(LATENCY)
            body = json.dumps({"choices": [{"message": {"content": "ham" if number % 2 else "spam"}}]})
            writer.write(f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())

    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda *_: None)  # a client that hangs up
    port = loop.run_until_complete(asyncio.start_server(respond, "127.0.0.1", 0)).sockets[0].getsockname()[1]
    threading.Thread(target=loop.run_forever, daemon=True).start()
    where = f'base_url = "http://127.0.0.1:{port}/v1", model = "m", concurrency = {CONCURRENCY}'
    write_job(tasks, [f'{{ name = "m", kind = "llm", price = 0.0002, {where} }}'])

    def work():
        start = time.perf_counter()
        subprocess.run([*LABELSURE, "run", "."], check=True, capture_output=True)
        least = len(calls) * LATENCY / CONCURRENCY
        return {
            "calls": f"{len(calls):,}",
            "share of the limit": f"{least / (time.perf_counter() - start):.1%}",
            "from the first call to the last": f"{least / (calls[-1] + LATENCY - calls[0]):.1%}",
        }

    return work
