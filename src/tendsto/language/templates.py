"""Templates: choosing among the variants of an entry, and filling the blanks of one.

A blank is `{name}`, `{name.variant}` or either with a `:format`. A capital letter in its name
capitalises what fills it. Which variants there are is each language's own affair.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from string import Formatter
from typing import Any, NamedTuple


class Blank(NamedTuple):
    name: str
    variant: str
    format: str
    capital: bool

    @property
    def key(self) -> str:
        """What fills it, whichever variant is asked for."""
        return f"{self.name}:{self.format}" if self.format else self.name


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def pick(entry: Any, selectors: Sequence[str]) -> str:
    """The text of an entry. In a table, that is under the first selector it has, or `other`.

    >>> step = {"dative": {"one": "Schritt", "other": "Schritten"}, "other": "Schritte"}
    >>> pick(step, ["dative", "many"]), pick(step, ["many"])
    ('Schritten', 'Schritte')
    """
    while isinstance(entry, dict):
        entry = entry[next((it for it in selectors if it in entry), "other")]
    return str(entry)


def filled(template: str, write: Callable[[Blank], str]) -> str:
    """An empty blank takes its space with it, and punctuation is not doubled after a blank.

    >>> words = {"day": "", "time": "11 p.m."}
    >>> filled("Lights out {day} at {time}.", lambda blank: words[blank.name])
    'Lights out at 11 p.m.'
    """
    text = ""
    for fixed, blank in _parsed(template):
        if text and fixed[:1] in (".", ","):
            text = text.removesuffix(",").removesuffix(fixed[0])
        text += fixed
        if blank:
            words = write(blank)
            text = text + (capitalised(words) if blank.capital else words)
            text = text if words else text.removesuffix(" ")
    return text


def blanks_of(template: str) -> Iterator[Blank]:
    return (blank for _, blank in _parsed(template) if blank)


@lru_cache(maxsize=4096)
def pieces_of(template: str) -> tuple[tuple[str, str | None, str | None], ...]:
    """Each run of fixed words, with the name and the format of the blank that follows it.

    >>> pieces_of("Best: {value:amount}.")
    (('Best: ', 'value', 'amount'), ('.', None, None))
    """
    return tuple((fixed, name, form) for fixed, name, form, _ in Formatter().parse(template))


@lru_cache(maxsize=8192)
def _parsed(template: str) -> tuple[tuple[str, Blank | None], ...]:
    def blank(field: str, form: str | None) -> Blank:
        name, _, variant = field.partition(".")
        return Blank(name.lower(), variant, form or "", name[:1].isupper())

    return tuple(
        (fixed, blank(it, form) if it else None) for fixed, it, form in pieces_of(template)
    )
