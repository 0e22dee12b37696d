"""The docs' Python examples run as doctests. These tests cover the rest."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import pytest

from tendsto.catalog import load_catalog
from tendsto_cli.main import main
from tests.support.paths import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_client_guide_runs_as_written(server):
    [script] = blocks(ROOT / "docs/client.md", "bash")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = server.settings.environment() | {"URL": server.url, "PATH": path}
    command = ["bash", "-ec", script.replace("ana", "guided")]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    _, stored, feed, answered, week = map(json.loads, done.stdout.splitlines())
    assert (stored, answered) == ({"stored": 9}, {"stored": 1})
    assert feed["predictions"][0]["insights"]
    assert week["predictions"][0]["summaries"]


def test_the_examples_of_own_words_load(tmp_path):
    (tmp_path / "own.toml").write_text("".join(blocks(ROOT / "docs/languages.md", "toml")))
    german = load_catalog(tmp_path / "own.toml").localised("de")
    assert german.language.label(german.measures["floors"]) == "Stockwerke"


def test_the_catalogue_example_loads(tmp_path):
    [text] = blocks(ROOT / "docs/catalog.md", "toml")
    (tmp_path / "own.toml").write_text(text)
    assert set(tomllib.loads(text)["measures"]) <= set(load_catalog(tmp_path / "own.toml").measures)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_tables_and_commands_are_there(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"
    assert not re.findall(r"<!-- (\S+) -->\n<!-- /", text), "a benchmark has not been run"
    for line in re.findall(
        r"(?:^\$? ?|`|bin/)tendsto ([a-z]+\b[^`#\n]*)",
        "".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL)),
        re.MULTILINE,
    ):
        command, words = main, line.split()
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(
                click.Context(command), words.pop(0).split("\\")[0].split("|")[0]
            )
            assert command, line
        options = {name for option in command.params for name in option.opts} | {"--help"}
        assert set(re.findall(r"(?<!\S)--[a-z-]+", " ".join(words))) <= options, line
