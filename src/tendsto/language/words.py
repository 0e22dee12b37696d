"""A language file's tables of templates, and the checks on what an operator lays over them."""

import tomllib
from collections.abc import Set
from functools import cache, lru_cache
from importlib.resources import files
from string import Formatter
from typing import Any

from tendsto.errors import InputError

Table = dict[str, Any]

_PLURALS = frozenset({"zero", "one", "two", "few", "many", "other"})
_FORMS = {dict: "a table", list: "a list as long as the built-in one", str: "a text"}
_ENDING = {"amount", "number"}

# Blanks that a template may use although the built-in one does not.
_ALSO_OFFERED = {
    "wording.sentence": {"a", "b"},
    "wording.measure.record": {"measure"},
    "wording.day_of_week.day": {"eve"},
    **{f"wording.measure.{ending}": _ENDING for ending in ("higher", "lower", "above", "at")},
}


@cache
def built_in() -> Table:
    return tomllib.loads(files(__package__).joinpath("en.toml").read_text(encoding="utf-8"))


def word_tables() -> Set[str]:
    """The keys at the top of a language file."""
    return built_in().keys()


def overlay(base: Table, over: Table) -> Table:
    """`base` with the keys of `over`, table by table."""
    nested = {
        key: overlay(base[key], value)
        for key, value in over.items()
        if isinstance(value, dict) and isinstance(base.get(key), dict)
    }
    return base | over | nested


@lru_cache(maxsize=4096)
def pieces_of(template: str) -> tuple[tuple[str, str | None, str | None], ...]:
    """Each run of fixed words, with the name and the format of the blank that follows it.

    >>> pieces_of("Best: {value:amount}.")
    (('Best: ', 'value', 'amount'), ('.', None, None))
    """
    return tuple((fixed, name, form) for fixed, name, form, _ in Formatter().parse(template))


def check_words(own: Table) -> None:
    """Refuse a template that could not be filled, before any person's sentence needs it."""
    words = built_in()
    measure = words["wording"]["measure"] | {"label": ""}
    # Tables that take new keys, and what each entry is modelled on.
    open_tables = {
        "measures": measure,
        "events": {"phrase": ""},
        "units": {"other": ""},
        "summaries.nouns": "",
    }

    def check(where: str, entry: Any, model: Any, path: str) -> None:
        if isinstance(model, dict) and model.keys() <= _PLURALS:
            model = model["other"] + "{count}"
            model = dict.fromkeys(_PLURALS, model) if isinstance(entry, dict) else model
        if type(entry) is not type(model) or (isinstance(model, list) and len(entry) != len(model)):
            raise InputError(f"{where}: expected {_FORMS[type(model)]}")
        if isinstance(entry, str):
            _check_blanks(where, entry, _blanks(model) | _ALSO_OFFERED.get(path, set()))
        elif isinstance(entry, list):
            for template in entry:
                check(where, template, "".join(model), path)
        else:
            for key, inner in entry.items():
                if path in open_tables:
                    like = "wording.measure" if path == "measures" else ""
                    check(f"{where}.{key}", inner, open_tables[path], like)
                elif key in model:
                    check(f"{where}.{key}", inner, model[key], f"{path}.{key}")
                else:
                    raise InputError(f"{where}: {key!r} is not one of {', '.join(model)}")

    for name, table in own.items():
        check(name, table, words[name], name)


def _blanks(template: str) -> set[str]:
    return {f"{name}:{form}" if form else name for _, name, form in pieces_of(template) if name}


def _check_blanks(where: str, template: str, allowed: set[str]) -> None:
    try:
        unfillable = any(name == "" or how for _, name, _, how in Formatter().parse(template))
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None
    if unfillable or not _blanks(template) <= allowed:
        offered = ", ".join(f"{{{name}}}" for name in sorted(allowed)) or "no placeholder"
        raise InputError(f"{where}: {template!r} may use only {offered}")
