"""What people were shown. A row is one list, however often it was asked for that day."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from tendsto.records.database import insert
from tendsto.records.schema import people, shown, told


class Showing(NamedTuple):
    """`insight_ids` has an id a line, and `items` their slots and histograms, as MessagePack.

    `day` is an ordinal. `features_at` is when the features were made, in microseconds since 1970.
    `told` holds checksums of each card's subject, news and words, and `propensities` the chance
    with which each was shown. The day's first list of a held-out person has all that was `offered`.
    """

    person: int
    day: int
    digest: int
    features_at: int
    model_version: str
    insight_ids: str
    items: bytes
    told: bytes | None = None
    propensities: bytes | None = None
    offered: bytes | None = None


_PEOPLE: sa.BindParameter[list[int]] = sa.bindparam("people", expanding=True)
_LATELY = sa.select(shown.c.person, shown.c.day, shown.c.told).where(
    shown.c.person.in_(_PEOPLE), shown.c.day.between(sa.bindparam("first"), sa.bindparam("last"))
)
_EVER = sa.select(told).where(told.c.person.in_(_PEOPLE))


def add(connection: sa.Connection, showings: Mapping[Showing, Collection[int]]) -> None:
    """Each list with the news in it that is to be remembered for good.

    Lists that are there already, and those of people who have been erased, are passed over.
    """
    owners = sa.select(people.c.id).where(people.c.id.in_({it.person for it in showings}))
    held = owners.order_by(people.c.id).with_for_update(read=True, key_share=True)
    present = set(connection.scalars(held))
    kept = [it for it in showings if it.person in present]
    news = [
        {"person": it.person, "news": key, "day": it.day} for it in kept for key in showings[it]
    ]
    for table, rows in ((shown, [it._asdict() for it in kept]), (told, news)):
        if rows:
            connection.execute(insert(connection, table).on_conflict_do_nothing(), rows)


def told_between(
    connection: sa.Connection, owners: Collection[int], first: int, last: int
) -> list[tuple[int, int, bytes]]:
    """The person, day and `told` of each list on these days."""
    rows = connection.execute(_LATELY, {"people": list(owners), "first": first, "last": last})
    return [(person, day, packed) for person, day, packed in rows.all() if packed]


def ever_told(connection: sa.Connection, owners: Collection[int]) -> list[tuple[int, int, int]]:
    """The person, checksum and first day of each piece of news that is remembered."""
    return [
        (p, news, day) for p, news, day in connection.execute(_EVER, {"people": list(owners)}).all()
    ]


def last_holding(
    connection: sa.Connection, person: int, insight_id: str, day: int
) -> Showing | None:
    """The last list up to `day` that held this insight or, if there is none, the last of all."""
    holds = ("\n" + shown.c.insight_ids + "\n").contains(f"\n{insight_id}\n", autoescape=True)
    newest = shown.c.day > day, shown.c.day.desc(), shown.c.features_at.desc()
    query = sa.select(shown).where(shown.c.person == person, holds).order_by(*newest).limit(1)
    row = connection.execute(query).first()
    # SQLite's LIKE ignores letter case.
    return Showing(*row) if row and insight_id in row.insight_ids.split("\n") else None


def forget_before(connection: sa.Connection, day: int) -> None:
    connection.execute(shown.delete().where(shown.c.day < day))
