"""Take feedback, and give it back as a training set."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from tendsto.errors import NotFoundError
from tendsto.preference import Answer
from tendsto.records import feedback, people, shown
from tendsto.records.feedback import Logged, Stored
from tendsto.records.people import Person
from tendsto_engine.engine import Engine
from tendsto_engine.feed.heads import answer_of, level_head
from tendsto_engine.feed.refresh import current_rows
from tendsto_engine.fields import Name, Request, UserId, blaming, check_day
from tendsto_engine.people.profiles import profile_of


class Feedback(Request):
    """`id` is the client's own, so that an answer which is sent again counts once."""

    id: Name
    user_id: UserId
    insight_id: Name
    liked: bool
    date: dt.date | None = None


class _Seen(NamedTuple):
    """An insight as it was when the person saw it."""

    features_at: int
    model_version: str
    item: bytes


def take_feedback(engine: Engine, batch: Sequence[Feedback]) -> int:
    """Store the answers and teach the heads, in one transaction. Returns how many were new."""
    shared = engine.models.preference
    fresh = _new_answers(engine, batch)
    stored: list[Logged] = []
    with engine.records.writing() as connection:
        locked = people.find(connection, fresh, lock=True)
        states: dict[int, Stored] = {}
        found = feedback.people_with_heads(connection, locked, shared.model.fingerprint)
        for user_id, (person, state) in found.items():
            own = fresh[user_id]
            taken = feedback.ids_taken(connection, person.id, own)  # Another worker may have.
            if log := [logged for id_, logged in own.items() if id_ not in taken]:
                head = level_head(connection, shared.model, person, state)
                chances = shared.model.replay(head, [answer_of(user_id, it) for it in log])
                stored += [
                    it._replace(number=person.answers + k + 1, chance=float(chances[k]))
                    for k, it in enumerate(log)
                ]
                states[person.id] = Stored(stored[-1].number, head.to_bytes())
        if stored:
            feedback.add(connection, stored)
            people.count_answers(connection, {id_: it.answers for id_, it in states.items()})
            feedback.put_heads(connection, shared.model.fingerprint, states)
    return len(stored)


def _new_answers(engine: Engine, batch: Sequence[Feedback]) -> dict[str, dict[str, Logged]]:
    """Each person's answers by id, with what was answered, but not yet numbered."""
    engine.showings.flush()
    fresh: dict[str, dict[str, Logged]] = {}
    with engine.records.reading() as connection:
        found = people.find(connection, {it.user_id for it in batch})
        for position, it in enumerate(batch):
            with blaming(f"feedback[{position}]"):
                if (person := found.get(it.user_id)) is None:
                    raise NotFoundError("user_id: there is no such person")
                if it.id in fresh.get(it.user_id, ()):
                    continue
                if feedback.ids_taken(connection, person.id, [it.id]):
                    continue
                check_day(day := it.date or profile_of(person.profile).today())
                seen = _seen(engine, connection, person, it.insight_id, day.toordinal())
            logged = Logged(person.id, 0, it.id, it.insight_id, it.liked, day.toordinal(), 0, *seen)
            fresh.setdefault(it.user_id, {})[it.id] = logged
    return fresh


def _seen(
    engine: Engine, connection: sa.Connection, person: Person, insight_id: str, day: int
) -> _Seen:
    if showing := shown.last_holding(connection, person.id, insight_id, day):
        items = msgspec.msgpack.decode(showing.items, type=list[msgspec.Raw])
        item = items[showing.insight_ids.split("\n").index(insight_id)]
        return _Seen(showing.features_at, showing.model_version, bytes(item))
    # It was peeked at, or shown a moment ago by a worker that has not written that down yet.
    user_id = person.user_id
    row = engine.features.online.read([user_id]) or current_rows(engine, [person], wait=True)
    for entry in row[user_id].entries if row else ():
        if entry.id == insight_id:
            version = engine.models.preference.version
            return _Seen(row[user_id].made_at, version, bytes(entry.packed_item))
    raise NotFoundError("insight_id: this person has no such insight")


def training_set(engine: Engine, first: dt.date, last: dt.date, every: int = 1) -> list[Answer]:
    """The answers of these days, each joined in Feast to the features that the person saw.

    Where Feast's history has been dropped or rebuilt since, the answer's own copy stands in.
    With `every`, only one in so many people is taken.
    """
    with engine.records.reading() as connection:
        log = feedback.between(connection, first.toordinal(), last.toordinal(), every)
    wanted = [(user_id, it.insight_id, it.features_at) for user_id, it in log]
    return [
        Answer(user_id, dt.date.fromordinal(it.day), item, it.liked)
        if item
        else answer_of(user_id, it)
        for (user_id, it), item in zip(log, engine.features.as_they_were(wanted), strict=True)
    ]
