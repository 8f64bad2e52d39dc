import os
import subprocess
import threading
import time
from dataclasses import replace
from email.utils import formatdate

import httpx
import pytest

from tests.live.endpoint import KEY, Response, completion, labelled, token
from tests.live.jobs import Job, llm, read_rows, simulated, write_rows
from tests.live.postgres import free_port


def test_the_request_holds_the_labels_and_only_the_named_columns(scripted):
    job = scripted(prompt='Judge {text}. Reply like {"label": "x"} {{now}}', options={"seed": 1})
    assert job("run").code == 0
    [request] = job.requests
    assert request["messages"][-1]["content"] == 'Judge message 0. Reply like {"label": "x"} {now}'
    assert request["response_format"]["json_schema"]["schema"]["properties"]["label"]["enum"] == ["spam", "ham"]
    assert (request["seed"], "private" in str(request)) == (1, False)


def test_confidence_reaches_the_ledger(scripted):
    job = scripted(
        labelled("ham", logprobs={"content": [token('{"label": "'), token("ham", 0.6, spam=0.2), token('"}')]})
    )
    job("run")
    assert job.answers()[0][2:] == ("ham", 0.75)


@pytest.mark.parametrize(
    ("parameter", "status", "words"),
    [
        ("temperature", 400, "Unsupported value: 'temperature'"),
        ("max_tokens", 400, "Use 'max_completion_tokens' instead"),
        ("response_format", 422, "json_schema is not available"),
        ("response_format", 400, "The enum in response_format is too long"),
    ],
)
def test_a_parameter_that_the_server_refuses_is_left_out(scripted, parameter, status, words):
    job = scripted(count=5, concurrency=1, respond=lambda request: parameter in request and Response(words, status))
    assert job("run").code == 0
    assert (len(job.requests), job.worker("model")["answers"]) == (6, 5)
    assert {"max_tokens", "max_completion_tokens"} & job.requests[-1].keys()


@pytest.mark.parametrize("error", [Response("You may not ask this model for logprobs", 403), Response("Invalid", 400)])
def test_log_probabilities_that_are_always_refused_are_left_out(scripted, error):
    job = scripted(count=40, concurrency=1, respond=lambda request: "logprobs" in request and error)
    assert job("run").code == 0
    assert (job.worker("model")["answers"], len(job.requests) <= 46) == (40, True)


@pytest.mark.parametrize("errors", [1, 2])
def test_a_stray_error_does_not_turn_log_probabilities_off(scripted, errors):
    job = scripted(*[Response("Bad request", 400)] * errors, count=5, concurrency=1)
    assert job("run").code == 0
    assert ["logprobs" in request for request in job.requests[errors:]] == [errors == 1, True, True, True, True]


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


@pytest.mark.parametrize(
    ("error", "seconds"),
    [
        (Response("slow down", 429, (("retry-after-ms", "300"), ("Retry-After", "900"))), 0.3),
        (Response([{"error": {"status": "RESOURCE_EXHAUSTED", "details": [{"retryDelay": "0.3s"}]}}], 429), 0.3),
        (Response({"error": {"message": "Rate limit reached. Please try again in 300ms."}}, 429), 0.3),
        (Response({"error": {"code": "insufficient_quota", "message": "Allocated quota exceeded"}}, 429), 0),
        (Response({"error": {"code": 429}}), 0),
    ],
)
def test_a_quota_is_waited_out_without_using_up_retries(scripted, error, seconds):
    times = []
    job = scripted(retries=0, respond=lambda _: times.append(time.time()) or (len(times) <= 3 and error))
    assert (job("run").code, job.status()["spent"]) == (0, 0.001)
    assert times[3] - times[0] >= 3 * seconds


def test_a_quota_that_never_lifts_sets_the_endpoint_aside(scripted, monkeypatch):
    monkeypatch.setattr("labelsure.workers.llm.pacing._QUOTA_SECONDS", 0.1)
    job = scripted(count=20, expert=True, respond=lambda _: Response("daily limit", 429))
    code, text = job("run")
    assert (code, "status 429" in text, job.answers()) == (1, True, [])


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
        (Response([{"error": {"message": "API key not valid."}}], 400), "key was refused"),
        (Response({"error": "This model does not support image input"}, 400), "base_url, model"),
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


def test_another_server_for_the_expert_is_refused_unless_it_has_only_moved(tmp_path, serve):
    first, second, third = (serve(lambda *_: labelled("spam")) for _ in range(3))
    job = Job(tmp_path, 10, workers=[], budget=0, expert=llm("lead", third, 1))
    job("run")
    job.edit(expert=llm("lead", first, 1), budget=3)  # nothing rests on the address before an answer
    assert job("run").code == 3
    for moved_from in None, f"{third}/v1":
        job.edit(expert=llm("lead", second, 1, moved_from=moved_from), budget=10)
        code, text = job("run")
        assert (code, f'moved_from = "{first}/v1"' in text, job.status()["spent"]) == (2, True, 3)
    job.edit(expert=llm("lead", second, 1, moved_from=f"{first}/v1/"))
    assert job("run").code == 0
    job.edit(expert=llm("lead", second, 1))
    assert job("run").code == 0


def test_a_ledger_that_does_not_hold_the_experts_server_takes_the_next_one(tmp_path, serve):
    first, second = (serve(lambda *_: labelled("spam")) for _ in range(2))
    job = Job(tmp_path, 10, workers=[], budget=3, expert=llm("lead", first, 1))
    job("run")
    with job.start() as campaign, campaign.writing() as change:
        change.record(replace(change.state.expert, endpoint=None))
    assert job("run").code == 3
    job.edit(expert=llm("lead", second, 1))
    assert job("run").code == 2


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
