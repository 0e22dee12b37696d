"""People: their profiles, and how far their features and heads have to catch up."""

import hmac
import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from tendsto.records.database import insert
from tendsto.records.schema import people, secrets, tombstones


class Person(NamedTuple):
    """`id` is the records' own number, and `answers` that of the person's last answer."""

    id: int
    user_id: str
    profile: str
    revision: int
    answers: int


COLUMNS = tuple(people.c[name] for name in Person._fields)
NAMED = people.c.user_id.in_(sa.bindparam("user_ids", expanding=True))
_FIND = sa.select(*COLUMNS).where(NAMED)
# One order for all, so that none deadlock. It does not stop rows that only refer to the person.
_LOCK = _FIND.order_by(people.c.id).with_for_update(key_share=True)
_SEVERAL_LOCK = 0x7E4D6
_ONE = people.update().where(people.c.id == sa.bindparam("person"))


def find(
    connection: sa.Connection, user_ids: Collection[str], *, lock: bool = False
) -> dict[str, Person]:
    """Those who are known. With `lock`, no one else changes them until the transaction ends."""
    if lock:
        _make_way(connection, user_ids)
    rows = connection.execute(_LOCK if lock else _FIND, {"user_ids": list(user_ids)})
    return {row[1]: Person(*row) for row in rows}


def admit(connection: sa.Connection, user_ids: Collection[str]) -> dict[str, Person]:
    """Lock these people, adding the new ones. Whoever was erased is left out."""
    _make_way(connection, user_ids)
    new = digests_of(connection, sorted(set(user_ids) - set(find(connection, user_ids))))
    erased = sa.select(tombstones.c.digest).where(tombstones.c.digest.in_(new.values()))
    refused = set(connection.scalars(erased)) if new else set()
    if rows := [{"user_id": id_, "digest": it} for id_, it in new.items() if it not in refused]:
        connection.execute(insert(connection, people).on_conflict_do_nothing(), rows)
        # Again after the insert, which has waited for any erasure of that id that was under way.
        connection.execute(people.delete().where(people.c.digest.in_(erased)))
    return find(connection, user_ids, lock=True)


def lock_in_any_order(connection: sa.Connection) -> None:
    """Let this transaction lock people batch by batch. Others that lock several wait for it."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SEVERAL_LOCK)))


def _make_way(connection: sa.Connection, user_ids: Collection[str]) -> None:
    if len(user_ids) > 1 and connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock_shared(_SEVERAL_LOCK)))


def digests_of(connection: sa.Connection, user_ids: Collection[str]) -> dict[str, str]:
    """The keyed hashes by which erased people are recognised."""
    key = connection.execute(sa.select(secrets.c.value).where(secrets.c.name == "tombstones"))
    secret = key.scalar_one()
    return {id_: hmac.digest(secret, id_.encode(), "sha256").hex() for id_ in user_ids}


def revise(connection: sa.Connection, changed: Collection[Person]) -> None:
    """Mark the features of these locked people as out of date.

    Revisions follow the clock, so that one is not used twice after a backup is restored.
    """
    now = time.time_ns() // 1000
    if rows := [{"person": it.id, "revision": max(it.revision + 1, now)} for it in changed]:
        connection.execute(_ONE, rows)


def set_profile(connection: sa.Connection, person: Person, profile: str) -> None:
    connection.execute(_ONE, {"person": person.id, "profile": profile})
    revise(connection, [person])


def count_answers(connection: sa.Connection, counts: Mapping[int, int]) -> None:
    connection.execute(_ONE, [{"person": id_, "answers": n} for id_, n in counts.items()])


def mark_mined(connection: sa.Connection, mined: Collection[Person], recipe: int) -> None:
    if rows := [{"person": it.id, "mined": it.revision, "recipe": recipe} for it in mined]:
        connection.execute(_ONE, rows)


def in_shard(shard: int, shards: int) -> sa.ColumnElement[bool]:
    return people.c.id % shards == shard


def unmined(recipe: int) -> sa.ColumnElement[bool]:
    return (people.c.mined != people.c.revision) | (people.c.recipe != recipe)


def out_of_date(
    connection: sa.Connection, recipe: int, shard: int = 0, shards: int = 1
) -> list[str]:
    """The people of one shard whose features are not of their present data and this recipe."""
    query = sa.select(people.c.user_id).where(unmined(recipe), in_shard(shard, shards))
    return list(connection.scalars(query.order_by(people.c.id)))


def mark_all_unmined(connection: sa.Connection) -> None:
    connection.execute(people.update().values(mined=0))


def census(connection: sa.Connection) -> tuple[int, int]:
    """How many people there are, and the newest revision, which is microseconds since 1970."""
    count, newest = connection.execute(
        sa.select(sa.func.count(), sa.func.max(people.c.revision))
    ).one()
    return count, newest or 0
