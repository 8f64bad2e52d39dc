import math
import os
import subprocess
import threading
import time
from email.utils import formatdate

import httpx
import pytest

from labelsure.codes import SKIPPED
from labelsure.labels import Labels
from labelsure.live.workers.completion import read_confidence, read_label
from tests.live.endpoint import Response, completion, labelled, number_in
from tests.live.jobs import Job, llm, read_rows, simulated, truth, write_rows
from tests.live.postgres import free_port

KEY = "sk-not-a-real-key"


@pytest.fixture
def scripted(tmp_path, serve, monkeypatch):
    """Makes a job in which one LLM answers every task. Its server first gives the `script`, and then the truth."""
    monkeypatch.setenv("TEST_KEY", KEY)
    monkeypatch.setattr("labelsure.live.workers.llm.random.uniform", lambda *_: 0)

    def make(*script, count=1, respond=lambda request: None, budget=None, **worker):
        script = list(script)

        def handle(handler, request):
            assert (handler.path, handler.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
            job.requests.append(request)
            return script.pop(0) if script else respond(request) or labelled(truth(number_in(request)))

        workers = [llm("model", serve(handle), api_key_env="TEST_KEY", **worker)]
        job = Job(tmp_path, count, workers=workers, policy="majority", budget=budget)
        job.requests = []
        return job

    return make


def test_the_request_holds_the_labels_and_only_the_named_columns(scripted):
    job = scripted(prompt='Judge {text}. Reply like {"label": "x"} {{now}}', options={"seed": 1})
    assert job("run").code == 0
    [request] = job.requests
    assert request["messages"][-1]["content"] == 'Judge message 0. Reply like {"label": "x"} {now}'
    assert request["response_format"]["json_schema"]["schema"]["properties"]["label"]["enum"] == ["spam", "ham"]
    assert (request["seed"], "private" in str(request)) == (1, False)


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ('```json\n{"label": "Ham"}\n```', 1),
        ('<think>{"label": "spam"}?</think>{"label": "ham"}', 1),
        ("Ham.", 1),
        ('{"label": "spam"} or {"label": "ham"}', SKIPPED),
        ("It is not spam", SKIPPED),
        ('{"label": "eggs"}', SKIPPED),
        ('{"label": "sp', SKIPPED),
        (None, SKIPPED),
    ],
)
def test_only_one_plain_label_is_an_answer(content, label):
    assert read_label({"message": {"content": content}}, Labels(["spam", "ham"])) == label


def token(text, chance=1, **others):
    options = [{"token": other, "logprob": math.log(share)} for other, share in others.items()]
    return {"token": text, "logprob": math.log(chance), "top_logprobs": options}


def test_confidence_is_the_labels_share_among_labels():
    labels = Labels(["spam", "spare", "ham"])
    tokens = [token('{"label":', 0.1, x=0.9), token(' "'), token("sp", 0.3, Sp=0.1, ham=0.1, Well=0.5)]
    tokens += [token("am", 0.6, are=0.2), token('"}', 0.01, x=0.9)]
    assert read_confidence({"logprobs": {"content": tokens}}, 0, labels) == pytest.approx(0.8 * 0.75)
    for useless in [None, {"content": None}, {"content": [token("spam")]}]:
        assert math.isnan(read_confidence({"logprobs": useless}, 0, labels))


def test_confidence_reaches_the_ledger(scripted):
    job = scripted(
        labelled("ham", logprobs={"content": [token('{"label": "'), token("ham", 0.6, spam=0.2), token('"}')]})
    )
    job("run")
    assert job.answers()[0][2:] == ("ham", 0.75)


@pytest.mark.parametrize(
    ("parameter", "status", "words"),
    [
        ("logprobs", 403, "You are not allowed to request logprobs from this model"),
        ("logprobs", 400, "Invalid request"),
        ("temperature", 400, "Unsupported value: 'temperature'"),
        ("max_tokens", 400, "Use 'max_completion_tokens' instead"),
        ("response_format", 422, "json_schema is not available"),
    ],
)
def test_a_parameter_that_the_server_refuses_is_left_out(scripted, parameter, status, words):
    job = scripted(count=5, concurrency=1, respond=lambda request: parameter in request and Response(words, status))
    assert job("run").code == 0
    assert (len(job.requests), job.worker("model")["answers"]) == (6, 5)
    assert {"max_tokens", "max_completion_tokens"} & job.requests[-1].keys()


@pytest.mark.parametrize(
    ("response", "cost"),
    [
        (labelled("eggs"), 0.001),
        (Response({"choices": [{"message": {"content": None, "refusal": "No."}}]}), 0.001),
        (completion("```", finish_reason="length"), 0.001),
        (Response({"error": {"code": "context_length_exceeded"}}, 400), 0),
    ],
)
def test_an_off_list_reply_or_a_refusal_is_a_skip(scripted, response, cost):
    job = scripted(response)
    job("run")
    assert (job.answers()[0][1:3], job.worker("model")["cost"]) == (("model", None), cost)


def test_a_transport_error_is_never_an_answer(scripted):
    errors = [Response(None), Response("busy", 503), Response("<html>"), Response([]), Response({"choices": []})]
    errors += [Response({"error": {"code": 502}}), Response({"error": "x"}), labelled("ham", finish_reason="error")]
    job = scripted(*errors, retries=8)
    assert job("run").code == 0
    assert (len(job.requests), [answer.label for answer in job.answers()], job.status()["spent"]) == (
        9,
        ["spam"],
        0.001,
    )


def test_a_slow_call_times_out_and_is_tried_again(scripted):
    release = threading.Event()
    job = scripted(timeout_seconds=0.3, respond=lambda _: len(job.requests) == 1 and release.wait() and labelled("ham"))
    assert job("run").code == 0
    release.set()
    assert [answer.label for answer in job.answers()] == ["spam"]


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(scripted, as_date):
    times = []

    def respond(request):
        times.append(time.time())
        after = formatdate(times[0] + 1.5, usegmt=True) if as_date else "0.5"
        return len(times) == 1 and Response("slow down", 429, (("Retry-After", after),))

    assert scripted(respond=respond)("run").code == 0
    assert times[1] - times[0] >= 0.5


def test_an_endpoint_that_asks_for_hours_is_set_aside(scripted):
    code, text = scripted(Response("tomorrow", 429, (("Retry-After", "7200"),)), count=3, concurrency=1)("run")
    assert (code, "wait 120 minutes" in text) == (1, True)


def test_calls_overlap_up_to_the_limit(scripted):
    flying, counts, together = [], [], threading.Barrier(4, timeout=20)

    def respond(request):
        flying.append(request)
        counts.append(len(flying))
        together.wait()
        flying.remove(request)

    assert scripted(count=20, concurrency=4, respond=respond)("run").code == 0
    assert max(counts) == 4


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (Response({"error": f"Incorrect API key: {KEY}"}, 401), "key was refused"),
        (Response({"error": {"type": "insufficient_quota"}}, 429), "account is empty"),
        (Response({"error": {"code": 402}}), "account is empty"),
        (Response({"error": "no such model"}, 404), "no such model"),
    ],
)
def test_a_hopeless_error_stops_with_its_cause_and_never_the_key(scripted, tmp_path, response, cause):
    job = scripted(response)
    code, text = job("run")
    assert (code, cause in text, len(job.requests), job.answers()) == (1, True, 1, [])
    assert job("run").code == 0
    assert KEY not in text
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_missing_key_stops_before_any_call(scripted, monkeypatch):
    job = scripted()
    monkeypatch.delenv("TEST_KEY")
    code, text = job("run")
    assert (code, "TEST_KEY" in text, job.requests) == (2, True, [])


def test_a_model_that_only_skips_is_stopped_early(scripted):
    job = scripted(count=500, concurrency=1, respond=lambda _: completion("", finish_reason="length"))
    code, text = job("run")
    assert (code, "raise max_tokens" in text, len(job.requests)) == (1, True, 25)


def test_a_dead_endpoint_is_set_aside_and_its_work_is_not_the_experts(scripted):
    dead = [True]
    job = scripted(count=30, retries=1, respond=lambda _: dead and Response("down", 503))
    code, text = job("run")
    assert (code, "'model' is set aside" in text, job.answers()) == (1, True, [])
    job.edit(workers=[*job.settings["workers"], simulated("spare")], budget=0.01)
    assert job("run").code == 3
    assert (job.worker("model")["presence"], job.worker("spare")["answers"]) == ("away", 10)
    dead.clear()
    job.edit(budget=100)
    assert job("run").code == 0
    assert job.worker("model")["answers"] > 0


def test_a_dead_expert_keeps_its_requests(tmp_path, serve):
    job = Job(tmp_path, expert=llm("lead", serve(lambda *_: Response("down", 503)), 0.5, retries=0))
    code, text = job("run")
    assert (code, "'lead' is needed" in text) == (1, True)
    assert job.worker("lead")["waiting"] > 0


def test_per_token_prices_are_exact_and_keep_the_budget(scripted):
    job = scripted(
        count=100, budget=0.001, price=None, input_price=0.15, output_price=0.6,
        respond=lambda _: labelled("spam", usage=(101, 7)),
    )  # fmt: skip
    assert job("run").code == 3
    assert 0.0007 < job.status()["spent"] <= 0.001
    assert job.status()["spent"] == len(job.requests) * 19_350_000 / 10**12
    assert job.worker("model")["price"] == 0.00001935


def test_a_changed_prompt_is_a_new_worker(scripted):
    job = scripted(count=10, budget=0.004)
    job("run")
    job.edit(workers=[job.settings["workers"][0] | {"prompt": "Junk? {text}"}], budget=0.007)
    job("run")
    assert [job.worker(name)["answers"] for name in ("model (1)", "model")] == [4, 3]


def test_an_image_is_sent_only_from_the_campaigns_folder(scripted, tmp_path):
    job = scripted(labelled("spam"), count=2, concurrency=1)
    (tmp_path / "a.png").write_bytes(b"png")
    first, second = read_rows(tmp_path / "tasks.csv")
    write_rows(tmp_path / "tasks.csv", [first | {"note": "a.png"}, second | {"note": __file__}])
    job.edit(image="note")
    assert ("is not a file within" in job("run").text, job.requests) == (True, [])
    write_rows(tmp_path / "tasks.csv", [first | {"note": "a.png"}])
    assert job("run").code == 0
    assert [request["messages"][-1]["content"][1]["image_url"]["url"] for request in job.requests] == [
        "data:image/png;base64,cG5n"
    ]


@pytest.mark.skipif("LABELSURE_TEST_GGUF" not in os.environ, reason="needs llama-server, and a model in this variable")
def test_a_real_llama_cpp_server(tmp_path, monkeypatch):
    port = free_port()
    url, options = (
        f"http://127.0.0.1:{port}",
        f"--host 127.0.0.1 --port {port} --api-key {KEY} --offline -t 1 -c 512 -np 1",
    )
    command = ["llama-server", "-m", os.environ["LABELSURE_TEST_GGUF"], *options.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=8)) as client:
                while client.get(f"{url}/health").status_code != 200:
                    time.sleep(0.2)
            prices = {"price": None, "input_price": 1, "output_price": 2}
            worker = llm("local", url, api_key_env="TEST_KEY", concurrency=2, timeout_seconds=300, **prices)
            job = Job(tmp_path, 5, workers=[worker], policy="majority")
            rows = read_rows(tmp_path / "tasks.csv")
            write_rows(tmp_path / "tasks.csv", [*rows[:4], rows[4] | {"text": "far too long " * 1000}])
            monkeypatch.setenv("TEST_KEY", "wrong")
            assert "key was refused" in job("run").text
            monkeypatch.setenv("TEST_KEY", KEY)
            assert job("run").code == 0
        finally:
            server.terminate()
    *answers, too_long = [answer for answer in job.answers() if answer.worker == "local"]
    assert [answer.label in ("spam", "ham") and 0 < answer.confidence <= 1 for answer in answers] == [True] * 4
    assert too_long.label is None
    assert 4 * 40e-6 < job.worker("local")["cost"] < 4 * 200e-6
