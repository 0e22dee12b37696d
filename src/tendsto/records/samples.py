"""Timed samples, which are kept for as long as late ones may change their days.

Then those days are settled: their samples are deleted, and further ones are turned away, since a
day made from them alone would be too small. Times are microseconds since 1970.
"""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from tendsto.records.database import insert
from tendsto.records.schema import people, samples, sampling

DAY = 86_400_000_000
_EPOCH_DAY = dt.date(1970, 1, 1).toordinal()
_OPEN_DAYS, _CONTEXT_DAYS = 2, 3
"""The days before a sample that it can change, and those before a day that it is made from."""
_ROWS_AT_ONCE = 10_000


class Stored(NamedTuple):
    """`kind` is None if the sample was deleted. The offsets are as written, in seconds.

    `zone` is the one that the sample names, and `home` the profile's when it arrived.
    A deletion has a `word` only if it was late.
    """

    id: str
    version: int
    kind: str | None = None
    start_at: int | None = None
    end_at: int | None = None
    start_offset: int | None = None
    end_offset: int | None = None
    number: float | None = None
    unit: str | None = None
    word: str | None = None
    source: str | None = None
    device: str | None = None
    zone: str | None = None
    home: str | None = None


class Sampling(NamedTuple):
    """`edition` rises with each change to a person's samples. The days are the settled ones."""

    edition: int = 0
    home: str = ""
    first_day: int | None = None
    last_day: int | None = None

    def is_settled(self, day: int) -> bool:
        """The local day before the first may reach into it in UTC."""
        return (self.first_day or 0) - 1 <= day <= (self.last_day or 0)

    def can_make(self, day: int) -> bool:
        """Whether all samples of a local day are kept, as those of the last settled one are."""
        return day == self.last_day or not self.is_settled(day)


_STORED = sa.select(*(samples.c[name] for name in Stored._fields))


def day_of(time: int) -> int:
    """The ordinal of the day in UTC."""
    return _EPOCH_DAY + time // DAY


def sampling_of(connection: sa.Connection, person: int) -> Sampling:
    query = sa.select(*sampling.c[Sampling._fields]).where(sampling.c.person == person)
    row = connection.execute(query).first()
    return Sampling(*row) if row else Sampling()


def count(connection: sa.Connection, person: int) -> int:
    query = sa.select(sa.func.count()).where(samples.c.person == person)
    return connection.execute(query).scalar_one()


def with_ids(connection: sa.Connection, person: int, ids: Collection[str]) -> dict[str, Stored]:
    rows = connection.execute(_STORED.where(samples.c.person == person, samples.c.id.in_(ids)))
    return {row.id: Stored(*row) for row in rows}


def from_home(connection: sa.Connection, person: int, home: str) -> list[Stored]:
    rows = connection.execute(_STORED.where(samples.c.person == person, samples.c.home == home))
    return [Stored(*row) for row in rows]


def between(
    connection: sa.Connection, person: int, first: int, last: int, kinds: Collection[str] | None
) -> Iterator[Sequence[Sequence[Any]]]:
    """Batches of those that start in a span, and are of one of `kinds` or name a zone."""
    query = _STORED.where(samples.c.person == person, samples.c.start_at.between(first, last))
    if kinds is not None:
        query = query.where(samples.c.kind.in_(kinds) | samples.c.zone.is_not(None))
    return connection.execute(query).partitions(_ROWS_AT_ONCE)


def put(
    connection: sa.Connection, person: int, changed: Iterable[Stored], home: str, now: int
) -> None:
    """Add or replace samples of a locked person."""
    if rows := [{"person": person, **it._asdict(), "received_at": now} for it in changed]:
        add = insert(connection, samples)
        values = {name: add.excluded[name] for name in (*Stored._fields[1:], "received_at")}
        connection.execute(add.on_conflict_do_update(samples.primary_key, set_=values), rows)
    _revise(connection, person, sampling_of(connection, person)._replace(home=home))


def holders_before(connection: sa.Connection, horizon: int) -> list[str]:
    """The people who have a sample that arrived before `horizon`."""
    old = sa.exists().where(samples.c.person == people.c.id, samples.c.received_at < horizon)
    return list(connection.scalars(sa.select(people.c.user_id).where(old).order_by(people.c.id)))


def settle(connection: sa.Connection, person: int, horizon: int) -> bool:
    """Settle a locked person's oldest days, up to the first that has changed since `horizon`.

    It deletes a bounded number of samples, and says whether there were any.
    """
    own, start = samples.c.person == person, samples.c.start_at
    deletions = sa.select(samples.c.id).where(own, start.is_(None), samples.c.received_at < horizon)
    stale = samples.delete().where(own, samples.c.id.in_(deletions.limit(_ROWS_AT_ONCE)))
    forgotten = connection.execute(stale).rowcount > 0

    oldest = sa.select(start).where(own, start < horizon).order_by(start).limit(1)
    if (first := connection.scalar(oldest)) is None:
        return forgotten
    changed = connection.scalar(oldest.where(samples.c.received_at >= horizon)) or horizon
    enough = connection.scalar(oldest.offset(_ROWS_AT_ONCE)) or horizon
    kept_from = min(day_of(changed) - _OPEN_DAYS - _CONTEXT_DAYS, day_of(enough) + 1)
    if day_of(first) >= kept_from:
        return forgotten
    connection.execute(samples.delete().where(own, start < (kept_from - _EPOCH_DAY) * DAY))
    state = sampling_of(connection, person)
    first_day = min(state.first_day or kept_from, day_of(first))
    last_day = max(state.last_day or 0, kept_from + _CONTEXT_DAYS)
    _revise(connection, person, state._replace(first_day=first_day, last_day=last_day))
    return True


def _revise(connection: sa.Connection, person: int, state: Sampling) -> None:
    values = state._replace(edition=state.edition + 1)._asdict()
    add = insert(connection, sampling).values(person=person, **values)
    connection.execute(add.on_conflict_do_update(sampling.primary_key, set_=values))
