"""The pages' words are in the language file, and nowhere else."""

import re
from importlib.resources import files

import pytest

from tendsto.catalog import load_catalog
from tests.support.paths import ROOT

STATIC = {it.name: it.read_text() for it in (files("tendsto_serving") / "static").iterdir()}
SCRIPTS = "\n".join(text for name, text in STATIC.items() if name.endswith(".js"))
TOKEN = re.compile(r"""//.*|/\*[\s\S]*?\*/|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|`([^`]*)`""")
CODE = {"POST", "UTC", "Bearer", "Enter", "input, textarea, select", "button, input"}
CODE |= {"card text", "card panel", "chart calendar", "note entry"}


def literals(script):
    found = ("".join(groups) for groups in TOKEN.findall(script))
    return {re.sub(r"\$\{.*?\}", "", it).strip() for it in found}


def prose(script):
    """The literals with a capitalised word, or with a word and then a space."""
    return {it for it in literals(script) if re.search(r"\b[A-Z]\w|\w[,.:]? ", it)} - CODE


def keys_of(table, path):
    if isinstance(table, str) or table.keys() <= {"one", "other"}:
        return {path}
    return {key for name, inner in table.items() for key in keys_of(inner, f"{path}.{name}")}


@pytest.mark.parametrize(
    "line", ['button("Undo", job)', "say(`${count} texts left`)", "say('that did not work')"]
)
def test_a_sentence_would_be_noticed(line):
    assert prose(f'// A "Comment", and its author\'s.\n{line}')


def test_no_sentence_stands_in_a_script_or_the_shell():
    assert prose(SCRIPTS) == set()
    assert re.sub(r"<.*?>|\{\{.*?\}\}", "", STATIC["index.html"]).split() == []


def test_every_key_has_words_and_all_words_are_used():
    tables, words = ("page", "review", "library"), load_catalog().language.words
    sources = [ROOT / "src/tendsto/report/templates/glance.html"]
    sources += (ROOT / "src/tendsto_engine").rglob("*.py")
    users = SCRIPTS + STATIC["index.html"] + "".join(it.read_text() for it in sources)
    used = set(re.findall(rf"""(?:"|\{{\{{ )((?:{"|".join(tables)})\.[\w.]+)""", users))
    assert used == {key for name in tables for key in keys_of(words[name], name)}
