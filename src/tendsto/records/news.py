"""Each person's findings as last seen, and a log of their changes for services to follow."""

import time
from collections import defaultdict
from collections.abc import Mapping
from typing import Literal, NamedTuple

import sqlalchemy as sa

from tendsto.records.schema import news, people, statuses

Change = Literal["new", "confirmed", "faded"]

_IN_ORDER_LOCK = 0x7E4D7
_NOTHING = {"": "faded"}  # A row that keeps the day for someone with no findings, and is no news.


class Seen(NamedTuple):
    """The status of each of a person's findings, by id, on one day."""

    day: int
    statuses: Mapping[str, str]


class Item(NamedTuple):
    number: int
    user_id: str
    insight_id: str
    change: Change
    day: int


def note(connection: sa.Connection, seen: Mapping[int, Seen]) -> None:
    """Log how these locked people's findings differ from when they were last seen.

    A day before that is a replay, and changes nothing. Call it last: on PostgreSQL, writers with
    news wait for each other from here to their commit, so that no number appears behind a cursor.
    """
    before: dict[int, dict[str, str]] = defaultdict(dict)
    last_day: dict[int, int] = defaultdict(int)
    for person, id_, status, day in connection.execute(
        sa.select(statuses).where(statuses.c.person.in_(seen))
    ):
        before[person][id_], last_day[person] = status, day
    # A finding that is muted for a while keeps its status, and is not new when it returns.
    now = {p: Seen(it.day, {**before[p], **it.statuses} or _NOTHING) for p, it in seen.items()}
    changed = {
        p: it
        for p, it in now.items()
        if it.day > last_day[p] or (it.day == last_day[p] and it.statuses != before[p])
    }
    if not changed:
        return
    connection.execute(statuses.delete().where(statuses.c.person.in_(changed)))
    rows = [
        {"person": person, "insight_id": id_, "status": status, "day": it.day}
        for person, it in changed.items()
        for id_, status in it.statuses.items()
    ]
    items = [
        {"person": person, "insight_id": id_, "change": change, "day": it.day}
        for person, it in changed.items()
        for id_, status in it.statuses.items()
        if (change := _change(before[person].get(id_), status))
    ]
    if rows:
        connection.execute(statuses.insert(), rows)
    if items:
        if connection.dialect.name == "postgresql":
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_IN_ORDER_LOCK)))
        connection.execute(news.insert().values(noted_at=time.time_ns() // 1000), items)


def _change(before: str | None, status: str) -> Change | None:
    if status == "faded":
        return "faded" if before in ("emerging", "confirmed") else None
    if before in (None, "faded"):
        return "new"
    return "confirmed" if (before, status) == ("emerging", "confirmed") else None


def after(connection: sa.Connection, number: int, most: int) -> list[Item]:
    columns = news.c.number, people.c.user_id, news.c.insight_id, news.c.change, news.c.day
    query = sa.select(*columns).join_from(news, people).where(news.c.number > number)
    return [Item(*row) for row in connection.execute(query.order_by(news.c.number).limit(most))]


def forget_before(connection: sa.Connection, microseconds: int) -> None:
    connection.execute(news.delete().where(news.c.noted_at < microseconds))
