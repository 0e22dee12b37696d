"""Build people's feeds: their insights, ranked by their own heads."""

import datetime as dt
import zlib
from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np

from tendsto.preference import ITEM, NEVER, Head, Policy, Preference
from tendsto.records import feedback, people
from tendsto.records.feedback import Stored
from tendsto.records.people import Person
from tendsto.records.shown import Showing
from tendsto_engine.engine import Engine
from tendsto_engine.feed.advice import Adviser, current_adviser
from tendsto_engine.feed.heads import level_head
from tendsto_engine.feed.refresh import NO_DATA, current_rows
from tendsto_engine.feed.showings import Recent
from tendsto_engine.fields import Request, UserId, check_day
from tendsto_engine.lifecycle.models import Versioned
from tendsto_engine.people.profiles import profile_of
from tendsto_features.row import Row

_REST_DAYS = Policy().rest_days


class FeedRequest(Request):
    """`date` is today in the person's zone unless given. With `peek`, nothing counts as shown."""

    user_id: UserId
    top: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 5
    date: dt.date | None = None
    peek: bool = False

    def __post_init__(self) -> None:
        if self.date is not None:
            check_day(self.date)


class FeedLine(msgspec.Struct):
    """`as_of` is the last day with data, and `days_old` how long before the feed's date that is."""

    user_id: str
    as_of: dt.date | None
    days_old: int | None
    note: str | None
    model_version: str
    insights: list[msgspec.Raw]


def build_feeds(
    engine: Engine, requests: Sequence[FeedRequest], *, wait: bool = True
) -> list[FeedLine | None]:
    """A feed for each request, from four reads however many there are.

    Without `wait`, anyone whose features or head would first have to be made gets None.
    """
    shared = engine.models.preference
    with engine.records.reading() as connection:
        user_ids = {request.user_id for request in requests}
        found = feedback.people_with_heads(connection, user_ids, shared.model.fingerprint)
        days = [_day(request, found.get(request.user_id)) for request in requests]
        owners = [person.id for person, _ in found.values()]
        lately = {day - back for day in days for back in range(_REST_DAYS + 1)}
        recent = engine.showings.on_days(connection, owners, lately)
        adviser = current_adviser(engine, connection)
        heads = {
            user_id: level_head(connection, shared.model, person, stored)
            for user_id, (person, stored) in found.items()
            if wait or stored.answers == person.answers
        }
    if behind := [p for p, stored in found.values() if wait and stored.answers < p.answers]:
        states = {p.id: Stored(p.answers, heads[p.user_id].to_bytes()) for p in behind}
        with engine.records.writing() as connection:
            present = people.find(connection, [p.user_id for p in behind], lock=True).values()
            feedback.put_heads(
                connection, shared.model.fingerprint, {p.id: states[p.id] for p in present}
            )
    rows = current_rows(engine, [found[user_id][0] for user_id in heads], wait=wait)

    feeds: list[FeedLine | None] = []
    for request, day in zip(requests, days, strict=True):
        user_id = request.user_id
        if row := rows.get(user_id):
            person, head = found[user_id][0], heads[user_id]
            feeds.append(
                _feed(engine, shared, adviser, request, day, person, row, head, recent[person.id])
            )
        elif wait or user_id not in found:
            feeds.append(FeedLine(user_id, None, None, NO_DATA, shared.version, []))
        else:
            feeds.append(None)
    return feeds


def _day(request: FeedRequest, found: tuple[Person, Stored] | None) -> int:
    return (request.date or profile_of(found[0].profile if found else "{}").today()).toordinal()


def _feed(
    engine: Engine,
    shared: Versioned[Preference],
    adviser: Adviser,
    request: FeedRequest,
    day: int,
    person: Person,
    row: Row,
    head: Head,
    recent: Recent,
) -> FeedLine:
    if row.model == shared.model.fingerprint:
        items = np.frombuffer(row.embedded, ITEM)
    else:
        items = shared.model.embed([entry.item for entry in row.entries])
    last_shown = {id_: on for on, _, ids in sorted(recent) if on < day for id_ in ids.split("\n")}
    rested = [last_shown.get(entry.id, NEVER) for entry in row.entries]
    positions, scores = head.feed(items, rested, day, request.top)
    chosen = [row.entries[position] for position in positions]

    ids = "\n".join([entry.id for entry in chosen])
    digest = zlib.crc32(ids.encode(), row.made_at & 0xFFFFFFFF)
    if chosen and not request.peek and (day, digest, ids) not in recent:
        packed = msgspec.msgpack.encode([entry.packed_item for entry in chosen])
        showing = Showing(person.id, day, digest, row.made_at, shared.version, ids, packed)
        engine.showings.add(showing)

    lines = [
        msgspec.Raw(b'%b,"score":%.4f}' % (adviser.advise(entry.line, person.profile)[:-1], score))
        for entry, score in zip(chosen, scores, strict=True)
    ]
    age = max(day - row.as_of.toordinal(), 0) if row.as_of else None
    return FeedLine(row.user_id, row.as_of, age, row.note, shared.version, lines)
