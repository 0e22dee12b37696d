"""Timed samples, which are kept for as long as late ones may change their days.

Then those days are settled: their samples are deleted, and further ones are turned away, since a
day made from them alone would be too small. Times are microseconds since 1970.
"""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from tendsto.records.schema import people, samples, sampling
from tendsto.records.statements import among, execute_rows, replacing

DAY = 86_400_000_000
_EPOCH_DAY = dt.date(1970, 1, 1).toordinal()
_OPEN_DAYS, _CONTEXT_DAYS = 2, 3
"""The days before a sample that it can change, and those before a day that it is made from."""
_ROWS_AT_ONCE = 10_000
_STEP = 600_000_000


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


_OWN, _START = samples.c.person == sa.bindparam("who"), samples.c.start_at
_STORED = sa.select(*samples.c[Stored._fields]).where(_OWN)
_WITH_IDS = _STORED.where(among(samples.c.id, "ids"))
_IN_SPAN = _START.between(sa.bindparam("first"), sa.bindparam("last"))
_BETWEEN = _STORED.where(_IN_SPAN, among(samples.c.kind, "kinds"))
_MARK = samples.c["id", "start_at", "end_at", "zone"]
_SORT = samples.c["kind", "home", "start_offset"]
_MARKS = sa.select(*_MARK).where(_OWN, _IN_SPAN, samples.c.zone.is_not(None))
_LENGTH = (samples.c.end_at - _START) // _STEP * _STEP + _STEP
_SORTS = sa.select(*_SORT, _LENGTH).where(_OWN, _IN_SPAN).distinct()
_COUNT = sa.select(sa.func.count()).where(_OWN)
_SAMPLING = sa.select(*sampling.c[Sampling._fields]).where(sampling.c.person == sa.bindparam("who"))
_HORIZON, _MOST = (sa.bindparam(it, type_=sa.BigInteger) for it in ("horizon", "most"))
_DELETIONS = sa.select(samples.c.id).where(_OWN, _START.is_(None), samples.c.received_at < _HORIZON)
_FORGET = samples.delete().where(_OWN, samples.c.id.in_(_DELETIONS.limit(_MOST)))
_OLDEST = sa.select(_START).where(_OWN, _START < _HORIZON).order_by(_START).limit(1)
_PUT, _REVISE = replacing(samples), replacing(sampling)


def day_of(time: int) -> int:
    """The ordinal of the day in UTC."""
    return _EPOCH_DAY + time // DAY


def sampling_of(connection: sa.Connection, person: int) -> Sampling:
    row = connection.execute(_SAMPLING, {"who": person}).first()
    return Sampling(*row) if row else Sampling()


def count(connection: sa.Connection, person: int) -> int:
    return connection.execute(_COUNT, {"who": person}).scalar_one()


def with_ids(connection: sa.Connection, person: int, ids: Collection[str]) -> dict[str, Stored]:
    rows = connection.execute(_WITH_IDS, {"who": person, "ids": ids})
    return {row.id: Stored(*row) for row in rows}


def from_home(connection: sa.Connection, person: int, home: str) -> list[Stored]:
    rows = connection.execute(_STORED.where(samples.c.home == home), {"who": person})
    return [Stored(*row) for row in rows]


def between(
    connection: sa.Connection, person: int, first: int, last: int, kinds: Collection[str]
) -> Iterator[Sequence[Sequence[Any]]]:
    """Batches of those that start in a span and are of one of `kinds`."""
    wanted = {"who": person, "first": first, "last": last, "kinds": kinds}
    return connection.execute(_BETWEEN, wanted).partitions(_ROWS_AT_ONCE)


def marks(connection: sa.Connection, person: int, first: int, last: int) -> Sequence[Any]:
    """The id, start, end and zone of those that start in a span and name a zone."""
    return connection.execute(_MARKS, {"who": person, "first": first, "last": last}).all()


def sorts(connection: sa.Connection, person: int, first: int, last: int) -> Sequence[Any]:
    """Each kind, home, start offset and length, up to the next ten minutes, in a span."""
    return connection.execute(_SORTS, {"who": person, "first": first, "last": last}).all()


def put(
    connection: sa.Connection, person: int, changed: Iterable[Stored], home: str, now: int
) -> None:
    """Add or replace samples of a locked person."""
    if rows := [(person, *it, now) for it in changed]:
        execute_rows(connection, _PUT(connection), rows)
    _revise(connection, person, sampling_of(connection, person)._replace(home=home))


def holders_before(connection: sa.Connection, horizon: int) -> list[str]:
    """The people who have a sample that arrived before `horizon`."""
    old = sa.exists().where(samples.c.person == people.c.id, samples.c.received_at < horizon)
    return list(connection.scalars(sa.select(people.c.user_id).where(old).order_by(people.c.id)))


def settle(connection: sa.Connection, person: int, horizon: int) -> bool:
    """Settle a locked person's oldest days, up to the first that has changed since `horizon`.

    It deletes a bounded number of samples, and says whether there were any.
    """
    given = {"who": person, "horizon": horizon, "most": _ROWS_AT_ONCE}
    forgotten = connection.execute(_FORGET, given).rowcount > 0
    if (first := connection.scalar(_OLDEST, given)) is None:
        return forgotten
    changed = connection.scalar(_OLDEST.where(samples.c.received_at >= _HORIZON), given) or horizon
    enough = connection.scalar(_OLDEST.offset(_MOST), given) or horizon
    kept_from = min(day_of(changed) - _OPEN_DAYS - _CONTEXT_DAYS, day_of(enough) + 1)
    if day_of(first) >= kept_from:
        return forgotten
    is_gone = samples.c.start_at < (kept_from - _EPOCH_DAY) * DAY
    connection.execute(samples.delete().where(_OWN, is_gone), {"who": person})
    state = sampling_of(connection, person)
    first_day = min(state.first_day or kept_from, day_of(first))
    last_day = max(state.last_day or 0, kept_from + _CONTEXT_DAYS)
    _revise(connection, person, state._replace(first_day=first_day, last_day=last_day))
    return True


def _revise(connection: sa.Connection, person: int, state: Sampling) -> None:
    values = state._replace(edition=state.edition + 1)._asdict()
    connection.execute(_REVISE(connection), {"person": person, **values})
