"""What people have been told and have answered, for the schedule of their feeds."""

import datetime as dt
from collections.abc import Collection

import msgspec
import sqlalchemy as sa

from tendsto.feed import Memory, Told
from tendsto.feed.schedule import REFUSAL_DAYS, REPEAT_DAYS, subject_checksum
from tendsto.findings.subjects import subject_of
from tendsto.records import feedback
from tendsto.records.people import Person
from tendsto_engine.engine import Engine

_TOLD = msgspec.msgpack.Decoder(list[Told])


def memories_of(
    engine: Engine, connection: sa.Connection, asked: Collection[tuple[Person, dt.date]]
) -> dict[tuple[int, dt.date], Memory]:
    """By the person's number and their date."""
    if not asked:
        return {}
    on_days = [(person, date.toordinal()) for person, date in asked]
    days = {day for _, day in on_days}
    lately, ever = engine.showings.told(
        connection, {it.id for it, _ in asked}, min(days) - REPEAT_DAYS, max(days)
    )
    answered, memories = feedback.standing(connection, on_days), {}
    for day in days:
        persons = {person for person, on in on_days if on == day}
        refused = feedback.refused(connection, persons, day - REFUSAL_DAYS, day)
        for person in persons:
            lists = [it for it in lately[person.id] if day - REPEAT_DAYS <= it[0] <= day]
            memories[person.id, dt.date.fromordinal(day)] = Memory(
                [(on, it) for on, packed in lists for it in _TOLD.decode(packed)],
                ever[person.id],
                {subject_checksum(subject_of(id_, engine.catalog)) for id_ in refused[person.id]},
                answered[person.id, day],
                person.user_id,
                day in dict(lists),
            )
    return memories
