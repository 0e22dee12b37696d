"""The feedback log, and the heads that have learned from it.

The log holds the answers that stand: one for a person, card and day. Every tap that gave or changed
one is kept beside it, so that a tap which is sent again is recognised.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from tendsto.records.database import insert
from tendsto.records.people import COLUMNS, NAMED, Person, in_shard
from tendsto.records.schema import feedback, heads, people, taps


class Tap(NamedTuple):
    """An answer as it was sent. `answered_at` is in microseconds since 1970."""

    person: int
    id: str
    insight_id: str
    liked: bool
    day: int
    answered_at: int


class Logged(NamedTuple):
    """A person's `number`-th answer, with a copy of what was answered.

    `item` is the slots and histograms as MessagePack, and `chance` the chance of a like that the
    head gave just before. The other fields are those of the list that held the insight.
    """

    person: int
    number: int
    id: str
    insight_id: str
    liked: bool
    day: int
    chance: float
    features_at: int
    model_version: str
    item: bytes


class Stored(NamedTuple):
    """A head that has taken a person's answers up to number `answers`. No state: a newcomer's."""

    answers: int
    state: bytes | None


# A head cannot unlearn an answer, so one from before an answer was changed counts as none.
USABLE_HEAD = (
    (heads.c.person == people.c.id)
    & (heads.c.model == sa.bindparam("model"))
    & (heads.c.answers >= people.c.amended)
)
_WITH_HEADS = sa.select(*COLUMNS, heads.c.answers, heads.c.state).outerjoin(heads, USABLE_HEAD)
_NAMED_WITH_HEADS = _WITH_HEADS.where(NAMED)
_ON_DAYS = (
    feedback.c.person.in_(sa.bindparam("people", expanding=True)),
    feedback.c.day.in_(sa.bindparam("days", expanding=True)),
)
_STANDING = sa.select(*feedback.c["person", "day", "insight_id", "liked"]).where(*_ON_DAYS)
_DISLIKED_ON, _LIKED_ON = (
    sa.case((feedback.c.liked == it, feedback.c.day)) for it in (False, True)
)
_REFUSED = (
    sa.select(feedback.c.person, feedback.c.insight_id)
    .where(_ON_DAYS[0], feedback.c.day.between(sa.bindparam("first"), sa.bindparam("last")))
    .group_by(feedback.c.person, feedback.c.insight_id)
    .having(
        sa.func.count(_DISLIKED_ON) >= 2 + 2 * sa.func.count(_LIKED_ON),
        sa.func.max(_DISLIKED_ON) > sa.func.coalesce(sa.func.max(_LIKED_ON), 0),
    )
)
_TAKEN = sa.select(taps.c.id).where(
    taps.c.person == sa.bindparam("person"), taps.c.id.in_(sa.bindparam("ids", expanding=True))
)
_TIMES = (
    sa.select(feedback.c.day, feedback.c.insight_id, sa.func.coalesce(taps.c.answered_at, 0))
    .join(taps, (taps.c.person == feedback.c.person) & (taps.c.id == feedback.c.id))
    .where(*_ON_DAYS)
)


def add_taps(connection: sa.Connection, new: Collection[Tap]) -> None:
    if new:
        connection.execute(taps.insert(), [tap._asdict() for tap in new])


def ids_taken(connection: sa.Connection, person: int, ids: Collection[str]) -> set[str]:
    return set(connection.scalars(_TAKEN, {"person": person, "ids": list(ids)}))


def add(connection: sa.Connection, answers: Collection[Logged]) -> None:
    connection.execute(feedback.insert(), [answer._asdict() for answer in answers])


def withdraw(connection: sa.Connection, person: Person, cards: Collection[tuple[int, str]]) -> None:
    """Remove a locked person's answers for these days and insight ids, to make way for others."""
    card = sa.tuple_(feedback.c.day, feedback.c.insight_id)
    connection.execute(feedback.delete().where(feedback.c.person == person.id, card.in_(cards)))
    amend = people.update().where(people.c.id == person.id)
    connection.execute(amend.values(amended=person.answers + 1))


def standing(
    connection: sa.Connection, asked: Collection[tuple[Person, int]]
) -> dict[tuple[int, int], dict[str, bool]]:
    """For each person's number and day that is asked about: whether they liked each insight id.

    It is one read of an index, and none if these people have never answered.
    """
    found: dict[tuple[int, int], dict[str, bool]] = {(it.id, day): {} for it, day in asked}
    if owners := {person.id for person, _ in asked if person.answers}:
        wanted = {"people": list(owners), "days": list({day for _, day in asked})}
        for person, day, insight_id, liked in connection.execute(_STANDING, wanted).all():
            if (person, day) in found:
                found[person, day][insight_id] = liked
    return found


def refused(
    connection: sa.Connection, persons: Collection[Person], first: int, last: int
) -> dict[int, list[str]]:
    """For each person's number, the insight ids that they keep refusing.

    That is twice, and twice more for each like, with a refusal last.
    """
    found: dict[int, list[str]] = {person.id: [] for person in persons}
    if owners := [person.id for person in persons if person.answers > 1]:
        for person, id_ in connection.execute(
            _REFUSED, {"people": owners, "first": first, "last": last}
        ):
            found[person].append(id_)
    return found


def answered_at(
    connection: sa.Connection, person: int, days: Collection[int]
) -> dict[tuple[int, str], int]:
    """When each standing answer of these days was given, by day and insight id. 0 if unknown."""
    rows = connection.execute(_TIMES, {"people": [person], "days": list(days)})
    return {(day, insight_id): at for day, insight_id, at in rows}


def log_of(connection: sa.Connection, person: Person, after: int = 0) -> list[Logged]:
    """Someone's answers in the order in which they were taken, up to when `person` was read."""
    numbered = feedback.c.number.between(after + 1, person.answers)
    query = sa.select(feedback).where(feedback.c.person == person.id, numbered)
    return [Logged(*row) for row in connection.execute(query.order_by(feedback.c.number))]


def between(
    connection: sa.Connection, first: int, last: int, every: int = 1
) -> list[tuple[str, Logged]]:
    """The answers from day `first` to `last` of one in `every` people, each person's in order."""
    query = sa.select(people.c.user_id, feedback).join_from(feedback, people)
    query = query.where(in_shard(0, every))
    query = query.where(feedback.c.day.between(first, last)).order_by(*feedback.primary_key)
    return [(row[0], Logged(*row[1:])) for row in connection.execute(query)]


def people_with_heads(
    connection: sa.Connection, user_ids: Collection[str], model: int
) -> dict[str, tuple[Person, Stored]]:
    """Those who are known, each with their head for the shared model of this fingerprint."""
    rows = connection.execute(_NAMED_WITH_HEADS, {"user_ids": list(user_ids), "model": model})
    return {row[1]: (Person(*row[:5]), Stored(row[5] or 0, row[6])) for row in rows.all()}


def put_heads(connection: sa.Connection, model: int, states: Mapping[int, Stored]) -> None:
    """Compare and swap: a locked person's head only replaces one that has taken fewer answers."""
    add = insert(connection, heads)
    swap = add.on_conflict_do_update(
        heads.primary_key,
        set_={"answers": add.excluded.answers, "state": add.excluded.state},
        where=heads.c.answers < add.excluded.answers,
    )
    if rows := [{"person": id_, "model": model, **it._asdict()} for id_, it in states.items()]:
        connection.execute(swap, rows)
