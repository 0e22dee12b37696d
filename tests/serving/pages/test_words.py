"""The pages' words are in the language file, and nowhere else."""

import re
from importlib.resources import files

import pytest

from tendsto.catalog import load_catalog
from tendsto.language import overlay
from tests.support.browser import ONE_STORE

STATIC = {it.name: it.read_text() for it in (files("tendsto_serving") / "static").iterdir()}
SCRIPTS = "\n".join(text for name, text in STATIC.items() if name.endswith(".js"))
TOKEN = re.compile(r"""//.*|/\*[\s\S]*?\*/|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|`([^`]*)`""")
CODE = {"POST", "UTC", "Bearer", "Enter", "card text", "input, textarea, select", "button, input"}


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
    python = (files("tendsto_engine.review") / "queue_lines.py").read_text()
    users = SCRIPTS + STATIC["index.html"] + python
    used = set(re.findall(rf"""(?:"|\{{\{{ )((?:{"|".join(tables)})\.[\w.]+)""", users))
    assert used == {key for name in tables for key in keys_of(words[name], name)}


@ONE_STORE
def test_a_page_speaks_the_language_that_it_is_given(server, page):
    german = {
        "locale": "de-AT",
        "review": {"subtitle": {"one": "{date}: eine Person", "other": "{{{count}}} Personen"}},
    }
    words = overlay(load_catalog().language.words, german) | {"languages": {}}
    page.route("**/words.json", lambda route: route.fulfill(json=words))
    page.goto(f"{server.url}/app")
    said = page.evaluate("""async () => {
        const { word, longDate } = await import("/app/words.js");
        const date = longDate("2026-01-31");
        return [1, 2.5].map((count) => word("review.subtitle", { date, count }));
    }""")
    assert said == ["31. Jänner 2026: eine Person", "{2,5} Personen"]
