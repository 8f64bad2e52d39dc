"""What the API does, and what it refuses."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from labelsure.errors import InputError
from labelsure.web.forms import new_nonce
from tests.live.jobs import Job, person, simulated, write_rows
from tests.web.routers import Dealer, Haggler
from tests.web.serving import Client, in_thread, prolific_id, until

PAIR = [person("ana"), person("bo")]


def test_every_call_needs_the_right_key(serve):
    requester = serve(workers=PAIR)
    ana, stranger = requester.new("link", name="ana"), Client(requester.http, new_nonce())
    paths = requester.http.get("/api/openapi.json").json()["paths"]
    assert {"/api/answer", "/api/overview"} < set(paths)
    for path, methods in paths.items():
        [(method, call)] = methods.items()
        path = path.removeprefix("/api/").format(task=0, file="labels.csv", number=1, layout="csv")
        body = None if method == "get" else {"participant": "p1"}
        assert requester.http.request(method, f"/api/{path}", json=body).status_code == 401
        assert stranger.send(path, body).status_code == 401
        assert (ana if call["tags"] == ["requester"] else requester).send(path, body).status_code in (401, 403)
    for page in "/work/x/", "/work/x/image/0", "/requester/x/", "/requester/x/export/answers.csv", "/join/x":
        assert requester.http.get(page).status_code == 401


def test_keys_are_stored_hashed_and_can_be_ended(serve):
    requester = serve(workers=PAIR)
    old, new = requester.new("link", name="ana"), requester.new("link", name="ana")
    crowd = requester.new("open-invitation", price=0.01, places=1, answers_each=1)
    with closing(sqlite3.connect(serve.job.folder / "ledger.sqlite")) as ledger:
        dump = "\n".join(ledger.iterdump())
    assert not any(client.key in dump for client in (requester, old, new, crowd))
    assert (old.send("work").status_code, len(new.answer(3))) == (401, 3)
    requester.post("revoke", name="ana")
    assert new.send("work").status_code == 401
    ana = requester.member("ana")
    assert (ana["link"], ana["waiting"], ana["cost"]) == ("revoked", 0, 0.15)


def test_a_worker_cannot_answer_anothers_task(serve):
    requester = serve(router=Dealer, workers=PAIR)
    ana, bo = requester.new("link", name="ana"), requester.new("link", name="bo")
    for task in bo.task()["id"], -1, 10**30:
        assert ana.send("answer", {"task": task, "label": "spam"}).status_code == 400
    assert ana.send("answer", {"task": ana.task()["id"], "label": "eggs"}).status_code == 400
    assert ana.send("answer", {"task": ana.task()["id"]}).status_code == 422  # no skip by accident
    assert requester.get("overview")["status"]["spent"] == 0


def test_repeats_count_once(serve):
    requester = serve()
    invite = {"name": "ana", "price": 0.05, "nonce": new_nonce()}
    with ThreadPoolExecutor(8) as threads:
        [key] = set(threads.map(lambda _: requester.post("invite", **invite)["key"], range(8)))
        task = (ana := Client(requester.http, key)).task()["id"]
        replies = list(threads.map(lambda label: ana.post("answer", task=task, label=label), ["spam", "ham"] * 4))
    assert {reply["earned"] for reply in replies} == {0.05}
    requester.post("pay", number=1)
    ana.answer(1)
    requester.post("pay", number=1)
    overview = requester.get("overview")
    assert ([paid["total"] for paid in overview["payouts"]], overview["due"]["total"]) == (["0.05"], "0.05")


def test_bids_are_sealed_and_pay_follows_the_clock(serve):
    requester = serve(router=Haggler, ceiling=0.1)
    ana, bo = requester.new("invite", name="ana"), requester.new("invite", name="bo")
    for slip in 5, -1, "NaN", "1e999999":
        assert ana.send("bid", {"amount": slip}).status_code in (400, 422)
    ana.post("bid", amount="0.0312345")
    ana.post("bid", amount=0.09)
    bo.post("bid", amount="0.0712345")
    assert ana.task()["price"] == 0.04
    assert bo.get("work")["state"] == "outbid"
    ana.answer(2)
    requester.post("pay", number=1)
    paths = "overview", "export/labels.csv", "export/certificate.json", "export/answers.csv", "payouts/1/csv"
    shown = [ana.send("work"), bo.send("work"), *map(requester.send, paths)]
    assert all(reply.is_success and "12345" not in reply.text.replace(requester.key, "") for reply in shown)


def test_an_audit_looks_like_other_work(serve):
    requester = serve(router=Dealer, workers=[person("ana")], max_error=0.2)
    ana, lead = requester.new("link", name="ana"), requester.new("link", name="lead")
    ana.task()
    ana.answer(label_of=lambda number: None if number < 5 else ["spam", "ham"][number % 2])
    audit = lead.task()
    lead.answer()
    left_over = lead.task()
    assert left_over["id"] < 5 <= audit["id"]
    assert audit | {"id": 0, "question": ""} == left_over | {"id": 0, "question": ""}
    assert audit["question"] == f"Spam? message {audit['id']}"


def test_each_of_an_experts_team_has_a_link_and_pay(serve):
    requester = serve(router=Dealer, expert=person("lead", 0.5, team=["eve", "kim"]), workers=[simulated("model")])
    eve = requester.new("link", name="eve")
    eve.task()
    eve.answer(2)
    assert [(requester.member(name)["cost"], requester.member(name)["link"]) for name in ("eve", "kim")] == [
        (1, "active"),
        (0, "none"),
    ]
    assert requester.send("link", {"name": "model"}).status_code == 400


def test_pause_stops_the_tasks(serve):
    requester = serve(workers=PAIR)
    task = (ana := requester.new("link", name="ana")).task()
    requester.post("pause", paused=True)
    assert ana.post("answer", task=task["id"], label="spam")["state"] == "paused"
    requester.post("pause", paused=False)
    assert ana.get("work")["answers"] == 1


def test_a_refused_invitation_changes_nothing(serve):
    requester = serve(workers=PAIR)
    for form in {"name": "ANA"}, {"name": "<b>"}, {"name": ""}, {"name": "cy", "pay_to": "=1+1"}, {"price": None}:
        assert requester.send("invite", {"name": "cy", "price": 1} | form).status_code == 400
    assert [member["name"] for member in requester.get("overview")["members"]] == ["lead", "ana", "bo"]


def test_a_crowd_keeps_to_its_places_and_answers(serve):
    requester = serve(router=Dealer)
    requester.post("pause", paused=True)
    invitation = requester.new("open-invitation", price=0.02, places=3, answers_each=4, completion_code="C0DE")
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda i: invitation.send("join", {"participant": prolific_id(i)}), range(8)))
    assert sorted(reply.status_code for reply in replies) == [200] * 3 + [400] * 5
    requester.post("pause", paused=False)
    member = Client(requester.http, next(reply for reply in replies if reply.is_success).json()["key"])
    member.task()
    assert member.post("finish")["completion_code"] is None
    done = member.answer()
    work = member.post("answer", task=done[-1] + 3, label="spam")
    assert (work["state"], work["earned"], work["completion_code"]) == ("finished", 0.08, "C0DE")
    assert requester.member(work["name"])["waiting"] == 0
    (ana := requester.new("invite", name="ana", price=0.01)).task()
    ana.answer(1)
    requester.post("pay", number=1)
    assert "ana" in requester.send("payouts/1/csv").text
    assert requester.send("payouts/1/crowd").text == f"{work['name'].removeprefix('crowd-')},0.08\n"


def test_an_id_cannot_be_taken_over_and_an_invitation_can_be_closed(serve):
    requester = serve()
    invitation, form = requester.new("open-invitation", price=0.02, places=3, answers_each=4), {"nonce": new_nonce()}
    assert invitation.post("join", participant="p1", **form) == invitation.post("join", participant="p1", **form)
    assert invitation.send("join", {"participant": "p1"}).status_code == 400
    requester.post("close-invitation", number=1)
    assert invitation.send("join", {"participant": "p2"}).status_code == 400


def test_one_of_a_crowd_who_gets_no_work_may_finish(serve):
    requester = serve(idle_minutes=0.002)
    requester.post("pause", paused=True)
    invitation = requester.new("open-invitation", price=0.02, places=3, answers_each=4, completion_code="C0DE")
    member = invitation.new("join", participant="p1")
    until(lambda: member.get("work")["may_finish"])
    assert member.post("finish")["completion_code"] == "C0DE"
    requester.post("pause", paused=False)
    assert (member.get("work")["state"], requester.phase()) == ("finished", "no-workers")


def pictures(*names):
    def prepare(job):
        (job.folder / "spam.svg").write_text("<svg/>")
        (job.folder / "scan.tiff").touch()
        (job.folder.parent / "outside.png").touch()
        write_rows(job.folder / "tasks.csv", [{"task": i, "text": i, "file": name} for i, name in enumerate(names)])

    return prepare


def test_a_worker_gets_only_their_own_image(serve):
    requester = serve(
        router=Dealer, prepare=pictures("spam.svg", "https://example.org/a.png"), image="file", workers=PAIR
    )
    ana, bo = requester.new("link", name="ana"), requester.new("link", name="bo")
    assert (ana.task()["image"], bo.task()["image"]) == ("image/0", "https://example.org/a.png")
    image = ana.send("image/0")
    assert (image.text, "sandbox" in image.headers["content-security-policy"]) == ("<svg/>", True)
    assert bo.send("image/0").status_code == bo.send("image/1").status_code == 404


@pytest.mark.parametrize("name", ["../outside.png", "ledger.sqlite", "missing.png", "scan.tiff"])
def test_only_images_that_browsers_show_are_served_and_only_from_the_folder(serve, name):
    with pytest.raises(InputError, match=name.strip("./")):
        serve(prepare=pictures(name), image="file", workers=PAIR)


def test_forms_from_other_sites_are_refused(serve):
    http = (requester := serve(url="https://label.example.org")).http
    home = http.post("/", data={"link": requester.link}).headers["location"]
    for origin in "http://127.0.0.1:1", "https://example.org", "null":
        assert http.post(f"{home}pause", data={"paused": True}, headers={"Origin": origin}).status_code == 403
    assert requester.phase() != "paused"
    http.post(f"{home}pause", data={"paused": True}, headers={"Origin": "https://label.example.org"})
    assert requester.phase() == "paused"


def test_behind_tls_links_and_cookies_are_secure(serve):
    requester = serve(url="https://label.example.org/")
    link = requester.post("link", name="lead")["link"]
    cookie = requester.http.post("/", data={"link": link}, headers={"Host": "label.example.org"}).headers["set-cookie"]
    assert link.startswith("https://label.example.org/#")
    assert {"Secure", "HttpOnly", "SameSite=lax"} < set(cookie.split("; "))


def test_large_and_hasty_requests_are_refused(serve, monkeypatch):
    monkeypatch.setattr("labelsure.web.routes.guard._RATE", 0.001)
    monkeypatch.setattr("labelsure.web.routes.guard._BURST", 10)
    requester = serve(workers=PAIR)
    ana, stranger = requester.new("link", name="ana"), Client(requester.http, "wrong")
    assert ana.send("answer", {"task": 0, "label": "x" * 70_000}).status_code == 413
    endless, headers = (b" " * 10_000 for _ in range(10)), {"Content-Type": "application/json"}
    assert requester.http.post("/api/answer", content=endless, headers=headers).status_code == 413
    for client in ana, stranger:
        replies = [client.send("work") for _ in range(12)]
        assert (replies[0].status_code != 429, replies[-1].status_code) == (True, 429)
        assert replies[-1].headers["retry-after"] == "1"
    assert requester.send("overview").is_success


def test_odd_text_gets_a_refusal_not_a_failure(serve):
    requester = serve(workers=PAIR)
    headers = {"Authorization": f"Bearer {requester.key}", "Content-Type": "application/json"}
    for body in b"{", b"[]", b"\xff", json.dumps({"name": "\ud800"}), json.dumps({"\ud800": 1}), '{"name": "a\\u0000"}':
        for path in "link", "invite", "revoke":
            assert requester.http.post(f"/api/{path}", content=body, headers=headers).status_code in (400, 422)


def test_a_campaign_has_one_server(new_job):
    job = new_job(workers=PAIR)
    with in_thread(job), pytest.raises(InputError, match="being served already"), in_thread(job):
        pass


def test_a_failing_worker_stops_the_server_with_the_cause(tmp_path):
    job = Job(tmp_path, workers=[{"name": "f", "kind": "function", "price": 0, "function": "math:sqrt"}])
    ran = job("serve", "--port", 0)
    assert ran.code == 1
    assert "'f'" in ran.text
