"""One language: its templates, and Babel's numbers, dates, plurals and units."""

import datetime as dt
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, Literal, Protocol

from babel import Locale, UnknownLocaleError, dates, lists, numbers, units

from tendsto.errors import InputError
from tendsto.language.words import Table, built_in, check_words, overlay, pieces_of

_Length = Literal["short", "long"]
_CLDR_UNITS: dict[str, tuple[str, _Length]] = {
    "km": ("length-kilometer", "short"),
    "mi": ("length-mile", "short"),
    "kg": ("mass-kilogram", "short"),
    "lb": ("mass-pound", "short"),
    "g": ("mass-gram", "short"),
    "kcal": ("energy-kilocalorie", "short"),
    "°C": ("temperature-celsius", "short"),
    "°F": ("temperature-fahrenheit", "short"),
    "lux": ("light-lux", "long"),
    "ms": ("duration-millisecond", "short"),
    "minutes": ("duration-minute", "long"),
    "days": ("duration-day", "long"),
    "weeks": ("duration-week", "long"),
    "months": ("duration-month", "long"),
}


class Quantity(Protocol):
    """What writing a value needs to know of its measure."""

    @property
    def unit(self) -> str: ...
    @property
    def style(self) -> str: ...
    @property
    def decimals(self) -> int: ...


class Language:
    """The built-in words, with an operator's `own` tables laid over them.

    >>> english, german = Language(), Language({"locale": "de"})
    >>> english.say("report.days", count=1200), english.quantity(1, "weeks")
    ('1,200 days', '1 week')
    >>> german.weekday(1), german.quantity(1234.5, "km", 1)
    ('Dienstag', '1.234,5 km')
    """

    def __init__(self, own: Table | None = None) -> None:
        check_words(own or {})
        self.words = overlay(built_in(), own or {})
        try:
            self.locale = Locale.parse(self.words["locale"].replace("-", "_"))
        except (ValueError, UnknownLocaleError):
            raise InputError(f"locale: {self.words['locale']!r} is not one such as de-DE") from None
        # Babel takes tens of microseconds a call, and the same few figures come up again and again.
        self.entry, self.measure = cache(self._entry), cache(self._measure)
        self.number, self.quantity = lru_cache(8192)(self._number), lru_cache(8192)(self._quantity)
        self._dated = lru_cache(4096)(self._skeleton)

    def say(self, key: str, **blanks: object) -> str:
        """Fill the template at a dotted key. Whole numbers are written as the locale does."""
        return self.fill(self.entry(key), **blanks)

    def fill(self, template: str | Table, **blanks: object) -> str:
        written = {
            name: self.number(value) if isinstance(value, int) else str(value)
            for name, value in blanks.items()
        }
        pieces = pieces_of(self.plural(template, blanks.get("count")))
        return "".join([fixed + written[name] if name else fixed for fixed, name, _ in pieces])

    def plural(self, template: str | Table, count: Any) -> str:
        """The template itself or, where it is a table of plural forms, the one for `count`."""
        if isinstance(template, str):
            return template
        return str(template.get(self.locale.plural_form(count), template["other"]))

    def amount(self, measure: Quantity, value: float) -> str:
        """A value as a reader expects it: `8,210 steps`, `7 h 04 min` or `23:40`."""
        if measure.style == "clock":
            hour, minute = divmod(round(value) % 1440, 60)
            return f"{hour:02}:{minute:02}"
        return self.difference(measure, value)

    def difference(self, measure: Quantity, value: float) -> str:
        """A distance between two values. Between clock times that is a duration."""
        if measure.style == "number":
            return self.quantity(round(value, measure.decimals), measure.unit, measure.decimals)
        hours, minutes = divmod(round(value), 60)
        if not hours:
            return self.quantity(minutes, "minutes")
        form = "formats.hours" if minutes else "formats.whole_hours"
        return self.say(form, hours=hours, minutes=f"{minutes:02}")

    def date(self, day: dt.date, year: int | None = None) -> str:
        """`8 June`, and with its year unless that is `year`."""
        return self._dated("MMMMd" if day.year == year else "yMMMMd", day)

    def month(self, day: dt.date, year: int | None = None) -> str:
        return self._dated("MMMM" if day.year == year else "yMMMM", day.replace(day=1))

    def weekday(self, number: int) -> str:
        """Monday is 0."""
        return str(self.locale.days["format"]["wide"][number % 7])

    def listed(self, things: Sequence[str]) -> str:
        return lists.format_list(things, locale=self.locale)

    def _entry(self, key: str) -> Any:
        entry: Any = self.words
        for part in key.split("."):
            entry = entry[part]
        return entry

    def _measure(self, name: str) -> Table:
        """A measure's label, and the parts of a clause about it."""
        return dict(self.words["wording"]["measure"] | self.words["measures"][name])

    def _number(self, value: float, decimals: int = 0) -> str:
        return numbers.format_decimal(
            round(value, decimals) + 0.0, _pattern(decimals), locale=self.locale
        )

    def _quantity(self, value: float, unit: str, decimals: int = 0) -> str:
        own = self.words["units"].get(unit)
        if own is None and unit in _CLDR_UNITS:
            name, length = _CLDR_UNITS[unit]
            return units.format_unit(value + 0.0, name, length, _pattern(decimals), self.locale)
        word = self.plural(own or unit, value if decimals <= 0 else 0.5)  # "1.0 points"
        return self.say("formats.amount", number=self.number(value, decimals), unit=word).strip()

    def _skeleton(self, skeleton: str, day: dt.date) -> str:
        if skeleton == "MMMM":
            return dates.format_date(day, "LLLL", self.locale)
        return dates.format_skeleton(skeleton, day, locale=self.locale)


def _pattern(decimals: int) -> str:
    return "#,##0" + ("." + "0" * decimals if decimals > 0 else "")
