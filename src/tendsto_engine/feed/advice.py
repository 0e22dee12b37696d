"""Attach approved advice to insights as they are served.

No advice is stored with a person's features. So a change in the library counts from the next
request, and no one has to be mined again.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, cast
from weakref import WeakKeyDictionary

import msgspec
import sqlalchemy as sa

from tendsto.catalog import Calendar, Catalog
from tendsto.catalog.clock import DAY_MINUTES
from tendsto.records import texts
from tendsto.summaries.goal import Goal, goals_by_measure
from tendsto.tagging import Advice, AdviceLibrary
from tendsto_engine.engine import Engine
from tendsto_engine.people.profiles import profile_of

if TYPE_CHECKING:
    from tendsto.mining import Insight


class _Side(msgspec.Struct):
    context: str
    mean: float | str


class _Outline(msgspec.Struct):
    """The part of an insight's line that advice depends on. A description has no sides."""

    measure: str
    direction: str | None = None
    a: _Side | None = None
    b: _Side | None = None


_OUTLINES = msgspec.json.Decoder(_Outline)


class Adviser:
    """The approved texts of one edition of the library."""

    def __init__(self, edition: int, approved: list[Advice], catalog: Catalog) -> None:
        self.edition, self._catalog = edition, catalog
        self._library = AdviceLibrary(approved, catalog)

    def advise(self, line: bytes, profile: str) -> bytes:
        """An insight's JSON, with `advice` added if a text fits it and this stored profile."""
        if not self._library:
            return line
        outline = _OUTLINES.decode(line)
        if not (outline.a and outline.b):
            return line
        if isinstance(outline.a.mean, str) and isinstance(outline.b.mean, str):
            outline.a.mean, outline.b.mean = _as_minutes(outline.a.mean, outline.b.mean)
        found = self._library.match(cast("Insight", outline), *_wishes(profile, self._catalog))
        if found is None:
            return line
        return b'%b,"advice":%b}' % (line[:-1], msgspec.json.encode(found.to_dict()))


_advisers: WeakKeyDictionary[Engine, Adviser] = WeakKeyDictionary()


def current_adviser(engine: Engine, connection: sa.Connection) -> Adviser:
    """One small read, unless the library has changed."""
    edition = texts.edition(connection)  # First: the texts are then at least this new.
    if (adviser := _advisers.get(engine)) is None or adviser.edition != edition:
        approved = [
            Advice(id=it.id, text=it.text, labels=tuple(it.labels), approved=True, sample=it.sample)
            for it in texts.listed(connection, "approved")
        ]
        adviser = _advisers[engine] = Adviser(edition, approved, engine.catalog)
    return adviser


@lru_cache(maxsize=1024)
def _wishes(stored: str, catalog: Catalog) -> tuple[list[Goal], Calendar]:
    profile = profile_of(stored)
    goals = goals_by_measure(profile.goals, catalog).values()
    return [it for it in goals if it.measure not in profile.muted], profile.calendar(catalog)


def _as_minutes(*clocks: str) -> tuple[float, ...]:
    """From one midnight, so that 00:10 comes after 23:50."""
    minutes = [60 * int(clock[:2]) + int(clock[3:]) for clock in clocks]
    return tuple(it + round((minutes[0] - it) / DAY_MINUTES) * DAY_MINUTES for it in minutes)
