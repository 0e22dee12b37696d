"""Each person's annotator, and the latest bags that it guessed at. Neither holds any samples."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from tendsto.records import series
from tendsto.records.database import insert
from tendsto.records.schema import annotators, bags
from tendsto.records.series import Change
from tendsto.records.statements import among

_MADE = (
    sa.select(*bags.c["person", "event", "day"])
    .distinct()
    .where(among(bags.c.person, "people"), bags.c.made_event)
)


class Kept(NamedTuple):
    """A bag's summary, with the `guess` as JSON. `received_at` is in microseconds since 1970.

    `event` is the series that the bag stands for on its day. `made_event` says that only bags
    which can still be corrected vouch for it, so that it goes when the last of them is.
    """

    person: int
    id: str
    day: int
    received_at: int
    guess: str
    asked: bool
    answered: bool
    event: str | None
    made_event: bool
    summary: bytes


def annotator_of(connection: sa.Connection, person: int) -> bytes | None:
    query = sa.select(annotators.c.annotator).where(annotators.c.person == person)
    state: bytes | None = connection.scalar(query)
    return state


def put_annotator(connection: sa.Connection, person: int, state: bytes) -> None:
    add = insert(connection, annotators)
    replace = add.on_conflict_do_update(annotators.primary_key, set_={"annotator": state})
    connection.execute(replace, {"person": person, "annotator": state})


def find(connection: sa.Connection, person: int, id_: str) -> Kept | None:
    row = connection.execute(
        sa.select(bags).where(bags.c.person == person, bags.c.id == id_)
    ).first()
    return Kept(*row) if row else None


def put(connection: sa.Connection, bag: Kept) -> None:
    add = insert(connection, bags)
    changes = {name: add.excluded[name] for name in ("answered", "event", "made_event")}
    connection.execute(add.on_conflict_do_update(bags.primary_key, set_=changes), bag._asdict())


def _is_open(since: int) -> sa.ColumnElement[bool]:
    return bags.c.asked & ~bags.c.answered & (bags.c.received_at >= since)


def open_questions(connection: sa.Connection, person: int, since: int) -> list[Kept]:
    query = sa.select(bags).where(bags.c.person == person, _is_open(since))
    return [Kept(*row) for row in connection.execute(query.order_by(bags.c.received_at))]


def vouching(connection: sa.Connection, bag: Kept) -> bool | None:
    """`made_event` of the other bags that stand for this bag's event. None if there are none."""
    same = bags.c.person == bag.person, bags.c.day == bag.day, bags.c.event == bag.event
    query = sa.select(bags.c.made_event).where(*same, bags.c.id != bag.id)
    made: bool | None = connection.scalar(query.limit(1))
    return made


def has_event(connection: sa.Connection, bag: Kept) -> bool:
    blocks = series.between(connection, [bag.person], bag.day, bag.day)[bag.person]
    return bool(series.values_on(blocks, bag.event or "", np.array([bag.day]))[0] == 1)


def trim(connection: sa.Connection, person: int, keep: int, since: int) -> None:
    """Keep open questions and the latest other bags. The events of those that go stay for good."""
    own = bags.c.person == person
    order = _is_open(since).desc(), bags.c.received_at.desc()
    old = sa.select(bags.c.id).where(own).order_by(*order).offset(keep)
    gone = bags.delete().where(own, bags.c.id.in_(old)).returning(*bags.c["person", "event", "day"])
    _keep_events(connection, [(*row,) for row in connection.execute(gone) if row.event])


def disown(connection: sa.Connection, changes: Mapping[int, Iterable[Change]]) -> None:
    """An event that is sent for a locked person is theirs, whatever becomes of a bag's label."""
    made = connection.execute(_MADE, {"people": changes}).all()
    sent = [
        (person, event, day)
        for person, event, day in made
        if any(
            it.name == event and (it.values[it.days == day] == 1).any() for it in changes[person]
        )
    ]
    _keep_events(connection, sent)


def _keep_events(connection: sa.Connection, events: Iterable[tuple[int, str, int]]) -> None:
    for person, event, day in set(events):
        same = bags.c.person == person, bags.c.event == event, bags.c.day == day
        connection.execute(bags.update().where(*same, bags.c.made_event), {"made_event": False})
