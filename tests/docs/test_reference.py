"""Nothing public is left out of the manual."""

import inspect
import re
import tomllib

import pytest
import typer

import labelsure
from labelsure import cli
from labelsure.cli import exit_status
from labelsure.live.config.settings import Config, HeldFile
from labelsure.policies import POLICIES
from labelsure.workers.registry import KINDS
from tests.docs.pages import ROOT, text

REFERENCE = text("docs/reference.md")
COMMANDS = typer.main.get_command(cli.app).commands


def quoted(passage):
    """The words that are set as code."""
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`\n]+)`", passage))))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_just_the_options_that_are_listed(name):
    assert re.search(rf"^\| `{name}\b", REFERENCE.partition("### Options")[0], re.MULTILINE)
    rows = re.findall(r"^\|(.*?)\|(.*?)\|.*\|$", REFERENCE.partition("### Options")[2], re.MULTILINE)
    listed = {word for commands, options in rows if name in quoted(commands) for word in quoted(options)}
    taken = {flag for parameter in COMMANDS[name].params for flag in parameter.opts}
    assert {word for word in listed if word.startswith("-")} == {flag for flag in taken if flag.startswith("-")}


@pytest.mark.parametrize("name", labelsure.__all__)
def test_a_public_name_is_described_with_its_arguments_and_members(name):
    thing = getattr(labelsure, name)
    if inspect.isclass(thing) and issubclass(thing, Exception):
        assert f"| `{name}` |" in REFERENCE
        return
    section = REFERENCE.split(f"### `{name}`\n")[1].split("\n#")[0]
    parts = vars(thing) if name in ("Campaign", "Result") else inspect.signature(thing).parameters
    assert {part for part in parts if not part.startswith("_")} <= quoted(section)


def test_campaign_takes_the_arguments_of_label():
    assert inspect.signature(labelsure.Campaign).parameters == inspect.signature(labelsure.label).parameters


def test_policies_and_exit_statuses_are_listed():
    assert set(POLICIES) <= quoted(REFERENCE)
    statuses = {0, *(value for name, value in vars(exit_status).items() if name.isupper())}
    assert set(map(int, re.findall(r"^\| (\d) \|", REFERENCE, re.MULTILINE))) == statuses


def test_every_key_of_campaign_toml_is_described():
    sections = Config, HeldFile, *(kind.spec for kind in KINDS.values())
    assert {key for section in sections for key in section.model_fields} <= quoted(
        text("docs/campaigns.md") + text("docs/llms.md")
    )


def test_the_readme_names_every_extra_for_users():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert set(extras) - {"all", "bench", "dev"} <= quoted(text("README.md"))
