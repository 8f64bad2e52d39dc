"""Each page's `python` and `console` blocks run, in order, in an empty folder."""

import re
import shlex
import tomllib

import pytest

from labelsure.live.config.settings import Config
from tests.docs.pages import PAGES, blocks
from tests.live.jobs import labelsure


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python", "console")])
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


def test_the_readme_shows_what_its_example_prints(capsys):
    example, shown = blocks("README.md", "python", "text")[:2]
    exec(example.content, {})
    (promise, bill), (shown_promise, shown_bill) = capsys.readouterr().out.splitlines(), shown.content.splitlines()
    assert promise == shown_promise
    assert re.sub(r"\d[\d,.]*", "N", bill) == re.sub(r"\d[\d,.]*", "N", shown_bill)  # the figures vary


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")])
def test_the_settings_are_valid(page):
    rest = {"tasks": "tasks.csv", "labels": ["a", "b"], "question": "{text}"}
    rest["expert"] = {"name": "lead", "kind": "person", "price": 1}
    for block in blocks(page, "toml"):
        assert Config.model_validate(rest | tomllib.loads(block.content))
