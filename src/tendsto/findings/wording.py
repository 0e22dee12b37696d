"""From facts to a sentence, by the templates of a language.

A blank with a format, such as `{value:amount}`, writes the fact of that name. One without is among
the `_BLANKS`, which put phrases together from the facts and the language's tables.
"""

import math
from collections.abc import Callable, Mapping
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple, Self

from tendsto.catalog import WEEKDAYS, Catalog, Goal, Measure
from tendsto.findings.finding import Facts, Finding, direction_of
from tendsto.language import Language, pieces_of

# The template for a driver, by whether it and the outcome are nightly, and the dates between them.
_TIMINGS = {
    (False, False, 0): "same_day",
    (False, False, 1): "next_day",
    (False, True, 1): "night_after_day",
    (True, False, 0): "day_after_night",
    (True, True, 0): "same_night",
    (True, True, 1): "next_night",
}
_SPANS_DAYS = frozenset({"weekend", "day_group", "recent"})
"""Comparisons in which "2,000 more steps" could be taken for a total."""

_Own = Mapping[str, Callable[[], str]]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


class Speaker(NamedTuple):
    """Fills blanks for one finding. Dates outside `year` are written with theirs."""

    catalog: Catalog
    measures: tuple[Measure, ...]
    facts: Facts
    year: int

    @classmethod
    def of(cls, finding: Finding, catalog: Catalog, year: int) -> Self:
        return cls(catalog, tuple(map(catalog.measure, finding.measures)), finding.facts, year)

    @property
    def language(self) -> Language:
        return self.catalog.language

    def template(self, type: str, form: str) -> str:
        words = self.language.words
        forms = words["cards"].get(type) or words["summaries"]["sentences"][type]
        return self.language.plural(forms[form], self.facts.get("count"))

    def sentence(self, type: str, form: str) -> str:
        """The sentence of this form, and then those that the fact `further` names."""
        forms = form, *self.facts.get("further", ())
        return " ".join([capitalised(self.fill(self.template(type, it))) for it in forms])

    def fill(self, template: str, **own: Callable[[], str]) -> str:
        """`own` are blanks that have a meaning of their own in this template."""
        parts = []
        for fixed, name, form in pieces_of(template):
            parts.append(fixed)
            if name and form:
                parts.append(_FORMATS[form](self, self.facts[name]))
            elif name:
                parts.append(own[name]() if name in own else _BLANKS[name](self))
        return "".join(parts)

    def side_labels(self) -> list[str]:
        """The names of a comparison's two sides in a chart."""
        facts, label = self.facts, self.facts["comparison"]
        label = "event_before" if label == "event" and facts["lag"] else label
        templates = self.language.entry(f"charts.{self.sort(-1)}.{label}")
        return [capitalised(self.fill(it, **self.comparison_blanks())) for it in templates]

    def word(self, key: str) -> Any:
        return self.language.entry(key)

    def sort(self, which: int) -> str:
        return "night" if self.measures[which].night else "day"

    def noun(self, which: int) -> str:
        name = self.measures[which].name
        return str(self.word("summaries.nouns").get(name) or self.language.measure(name)["label"])

    def scale(self, which: int, word: str) -> str:
        return str(self.word(f"summaries.scales.{self.measures[which].style}.{word}"))

    def time(self, which: int, phrase: str) -> str:
        return str(self.word(f"summaries.times.{self.sort(which)}.{phrase}"))

    def amount(self, value: float | str, which: int = -1) -> str:
        return (
            value if isinstance(value, str) else self.language.amount(self.measures[which], value)
        )

    def daily(self, total: str) -> str:
        if self.measures[-1].aggregate != "sum":
            return total
        return self.language.say(f"wording.daily.{self.sort(-1)}", total=total)

    def dated(self, iso: str) -> str:
        return self.language.date(date.fromisoformat(iso), self.year)

    def on(self, which: int, phrase: str, weekday: str) -> str:
        return self.fill(self.time(which, phrase), **self.weekday_blanks(weekday))

    def weekday_blanks(self, weekday: str) -> _Own:
        return {
            "day": lambda: self.language.weekday(WEEKDAYS.index(weekday)),
            "eve": lambda: self.language.weekday(WEEKDAYS.index(weekday) - 1),
        }

    def days(self) -> str:
        if self.facts["total"] == 7:
            return self.time(0, "days")
        return self.language.say("summaries.words.recorded", day=self.time(0, "day"))

    def when(self) -> str:
        """Last night."""
        weekday = WEEKDAYS[date.fromisoformat(self.facts["date"]).weekday()]
        template = self.word(f"wording.ago.{self.sort(-1)}")[self.facts["days_ago"]]
        return self.fill(template, **self.weekday_blanks(weekday))

    def goal(self) -> str:
        """The goal, to its last digit."""
        goal, measure = _goal_of(self.facts["goal"], self.catalog), self.measures[0]
        ends = {
            end: self.language.quantity(value, measure.unit, _decimals_of(value))
            if measure.style == "number"
            else self.language.amount(measure, value)
            for end, value in (("low", goal.low), ("high", goal.high))
            if math.isfinite(value)
        }
        forms = ("more_than", "less_than") if goal.strict else ("at_least", "at_most")
        form = forms[goal.towards < 0] if goal.towards else "between"
        return self.language.fill(self.scale(0, form), **ends)

    def clause(self, which: int, ending: str, amount: str, number: str, tense: int) -> str:
        """`tense` is 0 for the present and 1 for the past."""
        words = self.language.measure(self.measures[which].name)
        return self.language.say(
            "wording.clause",
            subject=self.language.fill(words["subject"], label=words["label"]),
            verb=words["verbs"][tense],
            ending=self.language.fill(words[ending], amount=amount, number=number),
        )

    def claim(self, tense: int) -> str:
        """You sleep about 40 minutes longer a night."""
        measure, language, size = self.measures[-1], self.language, abs(self.facts["difference"])
        amount, number = (
            language.say("wording.about", amount=it)
            for it in (language.difference(measure, size), language.number(size, measure.decimals))
        )
        claim = self.clause(-1, self.facts["direction"], amount, number, tense)
        return self.daily(claim) if self.facts.get("comparison") in _SPANS_DAYS else claim

    def at(self, which: int, ending: str, value: float | str, tense: int) -> str:
        amount = self.amount(value, which)
        decimals = self.measures[which].decimals
        number = amount if isinstance(value, str) else self.language.number(value, decimals)
        return self.clause(which, ending, amount, number, tense)

    def condition(self) -> str:
        if "event" in self.facts:
            return self.catalog.event(self.facts["event"]).phrase
        if self.facts["threshold"] == 0 == self.measures[0].plausible[0]:
            return self.language.say("wording.any", driver=self.noun(0))
        return self.at(0, "above", self.facts["threshold"], 0)

    def comparison(self) -> str:
        """On weekends than on weekdays."""
        name = self.facts["comparison"]
        if name in ("measure", "event"):
            by_night = name == "measure" and self.measures[0].night
            name = _TIMINGS[by_night, self.measures[-1].night, self.facts["lag"]]
        template = self.word(f"wording.{name}")
        template = template if isinstance(template, str) else template[self.sort(-1)]
        return self.fill(template, **self.comparison_blanks())

    def comparison_blanks(self) -> _Own:
        facts = self.facts
        return {
            **self.weekday_blanks(facts.get("weekday", "")),
            "label": lambda: self.catalog.contexts.day_groups[facts["group"]].label,
            "condition": self.condition,
            "other": lambda: self.catalog.event(facts["other_event"]).phrase,
            "driver": lambda: self.noun(0),
            "threshold": lambda: self.amount(facts["threshold"], 0),
            "event": lambda: facts["event"].replace("_", " "),
            "other_event": lambda: facts["other_event"].replace("_", " "),
        }


def _decimals_of(value: float) -> int:
    return len(f"{value:.6f}".rstrip("0").partition(".")[2])


_goal_of = lru_cache(maxsize=1024)(Goal.parse)

_FORMATS: dict[str, Callable[[Speaker, Any], str]] = {
    "number": lambda say, fact: say.language.number(fact),
    "amount": lambda say, fact: say.amount(fact),
    "daily": lambda say, fact: say.daily(say.amount(fact)),
    "difference": lambda say, fact: say.language.difference(say.measures[-1], abs(fact)),
    "claim": lambda say, fact: say._replace(
        facts={"difference": fact, "direction": direction_of(fact)}
    ).claim(0),
    "did": lambda say, fact: say.at(-1, "at", fact, 1),
    "did_daily": lambda say, fact: say.daily(say.at(-1, "at", fact, 1)),
    "text": lambda say, fact: fact.replace("_", " "),
    "phrase": lambda say, fact: say.catalog.event(fact).phrase,
    "date": lambda say, fact: say.dated(fact),
    "month": lambda say, fact: say.language.month(date.fromisoformat(fact), say.year),
    "days": lambda say, fact: say.language.quantity(fact, "days"),
    "weeks": lambda say, fact: say.language.quantity(fact, "weeks"),
}

_BLANKS: dict[str, Callable[[Speaker], str]] = {
    # Comparisons.
    "statement": lambda say: say.fill(say.word("wording.sentence")),
    "claim": lambda say: say.claim(0),
    "past_claim": lambda say: say.claim(1),
    "comparison": Speaker.comparison,
    "a": lambda say: say.amount(say.facts["a"]),
    "b": lambda say: say.amount(say.facts["b"]),
    # Descriptions.
    "when": Speaker.when,
    "superlative": lambda say: say.scale(
        -1, {"higher": "highest", "lower": "lowest"}[say.facts["direction"]]
    ),
    "record": lambda say: say.fill(say.language.measure(say.measures[-1].name)["record"]),
    "side": lambda say: say.scale(
        -1, {"higher": "above", "lower": "below"}[say.facts["direction"]]
    ),
    "counted": lambda say: say.language.say(
        f"wording.counted.{say.sort(-1)}", count=say.facts["count"]
    ),
    "measure": lambda say: say.noun(0),
    "second_measure": lambda say: say.noun(1),
    "outcome_measure": lambda say: say.noun(-1),
    "goal": Speaker.goal,
    "day": lambda say: say.time(0, "day"),
    "days": Speaker.days,
    "then": lambda say: say.time(
        -1, ("same_date_as_", "next_date_after_")[say.facts["lag"]] + say.sort(0)
    ),
    "week": lambda say: say.dated(say.facts["week"]),
    "previous_week": lambda say: say.dated(say.facts["previous_week"]),
    "first": lambda say: say.dated(say.facts["first"]),
    "last": lambda say: say.dated(say.facts["last"]),
    "mean": lambda say: say.daily(say.amount(say.facts["mean"])),
    "previous_mean": lambda say: say.amount(say.facts["previous_mean"]),
    "count": lambda say: say.language.number(say.facts["count"]),
    "total": lambda say: say.language.number(say.facts["total"]),
    "quantifier": lambda say: say.word("summaries.quantifiers")[say.facts["quantifier"]],
    "inner_quantifier": lambda say: say.word("summaries.quantifiers")[
        say.facts["inner_quantifier"]
    ],
    "outcome": lambda say: say.word("summaries.outcomes")[say.facts["outcome"]],
    "direction": lambda say: say.scale(-1, say.facts["direction"]),
    "level": lambda say: say.scale(0, say.facts["level"]),
    "second_level": lambda say: say.scale(1, say.facts["second_level"]),
    "outcome_level": lambda say: say.scale(-1, say.facts["outcome_level"]),
    "levels": lambda say: say.word("summaries.words.then").join(
        say.scale(0, level) for level in say.facts["levels"]
    ),
    "weekdays": lambda say: say.on(0, "weekdays", say.facts["weekday"]),
    "weekday": lambda say: say.on(0, "weekday", say.facts["weekday"]),
    "outcome_weekday": lambda say: say.on(-1, "outcome_weekday", say.facts["outcome_weekday"]),
}
