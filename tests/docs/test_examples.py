"""Each page's `python` and `console` blocks run, in order, in an empty folder."""

import doctest
import os
import re
import shlex
import subprocess
import sys
import time
import tomllib

import pytest

import labelsure as labelsure_package
from labelsure.live.config.settings import Config
from tests.docs.pages import PAGES, blocks
from tests.live import endpoint
from tests.live.jobs import labelsure, opinion, write_rows


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python", "console") and page != "README.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for block in blocks(page, "python", "console"):
        if block.info == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), names)
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block.content, re.MULTILINE):
            program, *arguments = shlex.split(command, comments=True)
            assert program == "labelsure", "other programs go in `sh` blocks"
            ran = labelsure(*arguments)
            assert ran.code == 0, f"{command}\n{ran.text}"
            assert shown in ran.text


def test_the_readmes_example_survives_sigkill_and_prints_what_is_shown(tmp_path):
    example, shown = blocks("README.md", "python", "text")[:2]
    write_rows(tmp_path / "messages.csv", [{"text": f"message {number}"} for number in range(2000)])
    calls = []

    def respond(handler, request):
        model, number = request["model"], endpoint.number_in(request)
        calls.append((model, number))
        return endpoint.labelled(opinion(model, number, 0.97 if model == "small-model" else 1), usage=(40, 5))

    with endpoint.serving(respond) as url:
        program = [sys.executable, "-c", example.content.replace("https://api.example.com", url)]
        options = {"cwd": tmp_path, "env": os.environ | {"LLM_API_KEY": endpoint.KEY}, "text": True}
        with subprocess.Popen(program, **options) as first:
            while len(calls) < 500 and first.poll() is None:
                time.sleep(0.005)
            first.kill()
        assert first.returncode == -9
        assert subprocess.run(program, **options, capture_output=True, check=True).stdout == shown.content
    assert len(calls) - len(set(calls)) <= 16  # those in flight: eight at once to each model


@pytest.mark.parametrize("name", labelsure_package.__all__)
def test_the_examples_in_a_public_docstring_run(name):
    thing = getattr(labelsure_package, name)
    runner, names = doctest.DocTestRunner(), vars(sys.modules[thing.__module__])
    runner.run(doctest.DocTestParser().get_doctest(thing.__doc__, dict(names), name, None, 0))
    assert runner.failures == 0
    assert runner.tries or issubclass(thing, Exception | tuple)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")])
def test_the_settings_are_valid(page):
    rest = {"tasks": "tasks.csv", "labels": ["a", "b"], "question": "{text}"}
    rest["expert"] = {"name": "lead", "kind": "person", "price": 1}
    for block in blocks(page, "toml"):
        assert Config.model_validate(rest | tomllib.loads(block.content))
