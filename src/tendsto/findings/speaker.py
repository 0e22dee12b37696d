"""From facts to a sentence, by the templates of a language.

Nothing here knows any grammar. An entry of a language may be a table of variants, and the speaker
chooses by what the blank asks for, by the measure's gender, style and time of day, and by `count`.
"""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, NamedTuple, Self

from tendsto.catalog import Catalog, Measure
from tendsto.findings.blanks import BLANKS, FORMATS
from tendsto.findings.finding import Facts, Finding
from tendsto.language import Language, capitalised
from tendsto.language.templates import Blank, filled, pick

Blanks = Mapping[str, Callable[["Speaker"], str]]
_NONE: Blanks = {}


class Speaker(NamedTuple):
    """Fills blanks for one finding. Dates outside `year` are written with theirs.

    `variant` is what the blank that is being filled has asked for. `which` is a place in
    `measures`, of which the last is the outcome.
    """

    catalog: Catalog
    measures: tuple[Measure, ...]
    facts: Facts
    year: int
    variant: str = ""

    @classmethod
    def of(cls, finding: Finding, catalog: Catalog, year: int) -> Self:
        return cls(catalog, tuple(map(catalog.measure, finding.measures)), finding.facts, year)

    @property
    def language(self) -> Language:
        return self.catalog.language

    def template(self, type: str, form: str) -> str:
        words = self.language.words
        return self.choose(
            (words["cards"].get(type) or words["summaries"]["sentences"][type])[form]
        )

    def sentence(self, type: str, form: str) -> str:
        """The sentence of this form, and then those that the fact `further` names."""
        forms = form, *self.facts.get("further", ())
        return " ".join([capitalised(self.fill(self.template(type, it))) for it in forms])

    def fill(self, template: str, own: Blanks = _NONE) -> str:
        """`own` are blanks that have a meaning of their own in this template."""

        def write(blank: Blank) -> str:
            say = self if blank.variant == self.variant else self._replace(variant=blank.variant)
            if blank.format:
                return FORMATS[blank.format](say, self.facts[blank.name])
            return (own.get(blank.name) or BLANKS[blank.name])(say)

        return filled(template, write)

    def choose(self, entry: Any, which: int = -1) -> str:
        """The variant of an entry that fits."""
        if isinstance(entry, str):
            return entry
        if isinstance(entry, list):
            return self.choose(entry[int(self.variant)], which)
        measure = self.measures[which]
        gender = pick(self.language.measure(measure).get("gender", ""), [measure.style])
        plural = self.language.plural(self.facts.get("count"))
        return pick(entry, (self.variant, gender, measure.style, self.sort(which), plural))

    def word(self, key: str, which: int = -1) -> str:
        return self.choose(self.language.entry(key), which)

    def phrase(self, key: str, own: Blanks = _NONE, which: int = -1) -> str:
        return self.fill(self.word(key, which), own)

    def part(self, which: int, key: str, own: Blanks = _NONE) -> str:
        """A key of a measure's table. Its blanks may name other keys of that table."""
        words = self.language.measure(self.measures[which])
        if key == "label":
            return self.choose(words[key], which)

        def write(blank: Blank) -> str:
            if blank.name in words:
                return self._replace(variant=blank.variant).part(which, blank.name, own)
            return (own.get(blank.name) or BLANKS[blank.name])(self._replace(variant=blank.variant))

        return filled(self.choose(words[key], which), write)

    def sort(self, which: int) -> str:
        return "night" if self.measures[which].night else "day"

    def noun(self, which: int) -> str:
        """A measure's name in a sentence. A variant is that key of its table."""
        if self.variant:
            return self._replace(variant="").part(which, self.variant)
        noun = self.language.words["summaries"].get("nouns", {}).get(self.measures[which].name)
        return self.choose(noun, which) if noun else self.part(which, "label")

    def scale(self, which: int, word: str) -> str:
        return self.word(f"summaries.scales.{self.measures[which].style}.{word}", which)

    def time(self, which: int, phrase: str) -> str:
        return self.word(f"summaries.times.{self.sort(which)}.{phrase}", which)

    def amount(self, value: float | str, which: int = -1) -> str:
        """A value among the facts, where a clock time is `HH:MM`."""
        language, measure = self.language, self.measures[which]
        number = 60 * int(value[:2]) + int(value[3:]) if isinstance(value, str) else value
        amount = language.amount(measure, number, self.variant)
        if measure.style != "clock":
            return amount
        selectors = self.variant, language.plural(language.hour(number))
        return language.fill(pick(language.entry("wording.time"), selectors), time=amount)

    def daily(self, total: str) -> str:
        if self.measures[-1].aggregate != "sum":
            return total
        return self.phrase(f"wording.daily.{self.sort(-1)}", {"total": lambda _: total})

    def dated(self, iso: str) -> str:
        return self.language.date(date.fromisoformat(iso), self.year)
