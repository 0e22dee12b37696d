"""Whom the population model learns from, and what its steps leave for each other."""

import sqlalchemy as sa

from tendsto.records.people import in_shard
from tendsto.records.schema import people, series
from tendsto.records.series import BLOCK_DAYS


def page_of(
    connection: sa.Connection, shard: int, shards: int, *, since: int, after: int, limit: int
) -> list[tuple[int, str]]:
    """The numbers and ids of those of a shard who may have data from the day `since` on."""
    recent = series.c.person == people.c.id, series.c.block >= since // BLOCK_DAYS
    wanted = in_shard(shard, shards), people.c.id > after, sa.exists().where(*recent)
    query = sa.select(people.c.id, people.c.user_id).where(*wanted).order_by(people.c.id)
    return [(number, user_id) for number, user_id in connection.execute(query.limit(limit))]


def shared_names(connection: sa.Connection, shard: int, shards: int, least: int) -> set[str]:
    """The measures and events that at least so many people of a shard have."""
    own = series.c.person.in_(sa.select(people.c.id).where(in_shard(shard, shards)))
    enough = sa.func.count(series.c.person.distinct()) >= least
    query = sa.select(series.c.name).where(own).group_by(series.c.name).having(enough)
    return set(connection.scalars(query))
