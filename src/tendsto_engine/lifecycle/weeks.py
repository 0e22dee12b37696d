"""Held-out people's logged mornings, for judging a preference model by its feeds."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from tendsto.feed import Offered
from tendsto.preference import StoredItem
from tendsto.preference.interface import SCORED_DAYS
from tendsto.records import backlog, feedback, people, shown
from tendsto.records.people import Person
from tendsto.records.shown import Showing
from tendsto_engine.engine import Engine
from tendsto_engine.feed.heads import answer_of
from tendsto_engine.feed.memories import memories_of
from tendsto_engine.lifecycle.members import drawn
from tendsto_engine.lifecycle.off_policy import Morning, Week

MAX_PEOPLE = 3_000
_PEOPLE_AT_ONCE = 200


def logged_weeks(engine: Engine, day: dt.date) -> Iterator[Week]:
    """The last days up to `day`."""
    engine.showings.flush()
    last = day.toordinal()
    days = range(last - SCORED_DAYS + 1, last + 1)
    with engine.records.reading() as connection:
        user_ids = drawn(shown.who_was_offered(connection, days[0], last), MAX_PEOPLE)
    for start in range(0, len(user_ids), _PEOPLE_AT_ONCE):
        with engine.records.reading() as connection:
            persons = people.find(connection, user_ids[start : start + _PEOPLE_AT_ONCE]).values()
            weeks = list(_weeks(engine, connection, sorted(persons), days))
        yield from weeks


def movement(engine: Engine, day: dt.date) -> float:
    """Everyone's wanted share in those days, less that in as many before."""
    lasts = day.toordinal(), day.toordinal() - SCORED_DAYS
    with engine.records.reading() as connection:
        now, before = (backlog.liked_share(connection, it - SCORED_DAYS + 1, it) for it in lasts)
    return 0.0 if now is None or before is None else now - before


def _weeks(
    engine: Engine, connection: sa.Connection, persons: Sequence[Person], days: range
) -> Iterator[Week]:
    eves = {day: dt.date.fromordinal(day - 1) for day in days}
    memories = memories_of(
        engine, connection, [(it, eve) for it in persons for eve in eves.values()]
    )
    firsts = defaultdict[int, dict[int, tuple[Showing, Offered]]](dict)
    for it in shown.between(connection, [it.id for it in persons], days[0], days[-1]):
        if it.offered:
            firsts[it.person].setdefault(it.day, (it, Offered.unpack(it.offered)))
    for person in (it for it in persons if firsts[it.id]):
        log = feedback.log_of(connection, person)
        liked = {(it.day, it.insight_id): it.liked for it in log}
        mornings = [
            Morning(
                day,
                offered.top,
                offered.offers,
                [StoredItem.unpack(it).item for it in offered.items],
                offered.propensities,
                {id_: liked.get((day, id_)) for id_ in showing.insight_ids.splitlines()},
                memories[person.id, eves[day]].refused,
            )
            for day, (showing, offered) in firsts[person.id].items()
        ]
        memory = memories[person.id, eves[first := mornings[0].day]]
        before = memory._replace(
            lately=memory.lately[memory.lately["day"] < first],
            ever=memory.ever[memory.ever["day"] < first],
        )
        yield Week(
            mornings, before, [answer_of(person.user_id, it) for it in log if it.day < first]
        )
