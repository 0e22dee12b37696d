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
    """By the person's number and their date. Each date in the batch costs the same few reads."""
    memories = {}
    for date in {date for _, date in asked}:
        persons, day = {person for person, on in asked if on == date}, date.toordinal()
        lately, ever = engine.showings.told(
            connection, [it.id for it in persons], day - REPEAT_DAYS, day
        )
        answered = feedback.standing(connection, [(person, day) for person in persons])
        refused = feedback.refused(connection, persons, day - REFUSAL_DAYS, day)
        for person in persons:
            memories[person.id, date] = Memory(
                [(on, it) for on, packed in lately[person.id] for it in _TOLD.decode(packed)],
                ever[person.id],
                {subject_checksum(subject_of(id_, engine.catalog)) for id_ in refused[person.id]},
                answered[person.id, day],
                person.user_id,
                any(on == day for on, _ in lately[person.id]),
            )
    return memories
