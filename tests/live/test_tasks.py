"""A campaign's tasks file is read as it was meant, or refused."""

import json
import zlib

import pytest

from labelsure import InputError
from labelsure.job.spec import JobSpec
from labelsure.live.config.settings import Config
from labelsure.live.config.tasks_file import settle_job_spec
from tests.live.jobs import Job, person

POLISH = "task,text\n1,Przesyłka dotarła późno\n"


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path, 1, expert=person("lead"), workers=[])


def save(job, content):
    (job.folder / "tasks.csv").write_bytes(content.encode() if isinstance(content, str) else content)


def shown(job, content, begun=None):
    save(job, content)
    job_spec, _ = settle_job_spec(job.folder, Config.read(job.folder), begun)
    return dict(zip(job_spec.tasks, *job_spec.columns.values(), strict=True))


@pytest.mark.parametrize(
    ("content", "tasks"),
    [
        ("case_id,text\n11,a\n12,b\n", {"11": "a", "12": "b"}),
        ("user_id,idx,text\n5,0,a\n5,1,b\n", {"0": "a", "1": "b"}),
        ("task,id,text\npilot,7,a\npilot,8,b\npilot,9,c\n", {"7": "a", "8": "b", "9": "c"}),
        (",text\n0,a\n1,b\n", {"0": "a", "1": "b"}),
        ("My texts\n\ntext,source\na,web\nb,web\n", {"1": "a", "2": "b"}),
        ('text\nwell, yes; no\n"a, b"\nTotal\n', {"1": "well, yes; no", "2": "a, b", "3": "Total"}),
        ('text\n"Good" film, that\n', {"1": '"Good" film, that'}),
        ("task,text\nNet,12\nTotal,15\n", {"Net": "12", "Total": "15"}),
        ("task,text,words\n1,a,1\nTotal,,1\n", {"1": "a"}),
        ('{"q1": "a", "q2": "b"}', {"q1": "a", "q2": "b"}),
        ('{"id": 1, "text": {"n": 3, "r": 0.50, "s": "7"}}', {"1": '{"n": 3, "r": 0.50, "s": "7"}'}),
        ('{"id": 1, "text": [10]}\n{"id": 2, "text": []}', {"1": "[10]", "2": "[]"}),
        (POLISH.encode("utf-16"), {"1": "Przesyłka dotarła późno"}),
    ],
)
def test_the_tasks_as_they_are_shown(job, content, tasks):
    assert shown(job, content) == tasks


def test_task_column_frees_a_column_named_task(job):
    job.edit(task_column="source-ref", question="{task}")
    assert shown(job, "task,source-ref\nAdd up,a\nSort,b\n") == {"a": "Add up", "b": "Sort"}


def test_repeated_ids_name_the_key(job):
    with pytest.raises(InputError, match=r"more than once.*task_column"):
        shown(job, "id,text\n1,a\n1,b\n")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("późno, jakość", "cp1250"), ("kötü değil", "cp1254"), ("très bien", "mac-roman"), ("très bien", "cp1252")],
)
def test_a_code_page_must_be_named(job, text, encoding):
    content = f'task,text\n1,"{text}"\n'.encode(encoding)
    with pytest.raises(InputError, match=r"line 2.*UTF-8.*`encoding` in campaign.toml"):
        shown(job, content)
    job.edit(encoding=encoding)
    assert shown(job, content) == {"1": text}


def test_numbered_tasks_are_announced_and_may_not_move(job):
    save(job, "text\na\nb\n")
    assert "numbered from 1" in job("run").text
    save(job, "text\nb\na\n")
    code, text = job("run")
    assert (code, "order of the rows" in text) == (2, True)


def test_a_simulated_worker_reads_the_tasks_as_the_campaign_does(tmp_path):
    job = Job(tmp_path, task_column="ref", encoding="cp1250", workers=[])
    save(job, "ref,text,truth\nł,a,spam\nż,b,ham\n".encode("cp1250"))
    assert job("run", "--yes").code == 0
    assert sorted((task, label) for task, _, label, *_ in job.answers()) == [("ł", "spam"), ("ż", "ham")]


def first_release(tasks):
    """Terms as the first release stored them."""
    stored = {"tasks": [*tasks], "columns": {"text": [*tasks.values()]}, "labels": ["spam", "ham"], "image": None}
    stored |= {"question": "Spam? {text}", "max_error": 0.1, "confidence": 0.95, "audited": True}
    return JobSpec.unpack(zlib.compress(json.dumps(stored).encode()))


@pytest.mark.parametrize(
    ("content", "stored"),
    [
        ('{"id": 1, "text": {"n": 3}}\n{"id": 2, "text": ["a\\nb"]}', {"1": '{"n": "3"}', "2": "a\nb"}),
        ("task,text\nNet,12\nTotal,15\n", {"Net": "12"}),
        (POLISH.encode("cp1250"), {"1": "Przesy³ka dotar³a póŸno"}),
        ("task,text\n1.2345678901234568e+18,a\n", {"1.2345678901234568e+18": "a"}),
    ],
)
def test_a_campaign_of_the_first_release_resumes_on_its_own_tasks(job, content, stored):
    begun = first_release(stored)
    assert shown(job, content, begun) == stored
    job.edit(max_error=0.2)
    with pytest.raises(InputError, match="max_error or confidence changed"):
        shown(job, content, begun)


@pytest.mark.parametrize("content", ['{"id": 1, "text": {"n": 4}}', '{"id": 2, "text": {"n": 3}}'])
def test_such_a_campaign_still_refuses_an_edit(job, content):
    with pytest.raises(InputError, match="tasks changed"):
        shown(job, content, first_release({"1": '{"n": "3"}'}))
