"""Which of a row's cards the history needs, so that a join gives what it would with them all.

A card is left out if the person's row before had it with the same features. A person's first row
in each week is whole, so no week needs an earlier one, and the oldest can be dropped.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

import msgspec

from tendsto.preference import Item
from tendsto_features.row import Entry, Row

_DAY = 86_400 * 10**6
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TIMES_KEPT = 8

Key = tuple[str, str, int]
"""A user id, an insight id and a time in microseconds since 1970."""

Join = Callable[[Sequence[Key]], list[Item | None]]


class Change(NamedTuple):
    user_id: str
    at: int
    items: dict[str, Item]


class Mark(msgspec.Struct, array_like=True):
    """Where a person's history ends.

    `cards` are the digests of the newest row's cards, which have all held from `since` on. `times`
    are those of the last few rows, whether or not they changed anything.
    """

    cards: frozenset[int] = frozenset()
    since: int = 0
    times: list[int] = []


def week_of(at: int) -> date:
    """Its Monday, in UTC."""
    day = _EPOCH.date() + timedelta(at // _DAY)
    return day - timedelta(day.weekday())


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def changes_in(rows: Sequence[Row], marks: Mapping[str, Mark], join: Join) -> list[Change]:
    """What to add for these rows. The marks are moved past them.

    A row is late if another process has written a newer one of the person. Those that follow it
    may have left out a card that it changes, so what the history had at the next one is put back.
    """
    changes = []
    put_back: list[Key] = []
    written = {user_id: mark.times for user_id, mark in marks.items()}
    for row in sorted(rows, key=attrgetter("made_at")):
        mark, times, at = marks[row.user_id], written[row.user_id], row.made_at
        entries = {_digest(entry): entry for entry in row.entries}
        if at >= mark.since and entries.keys() == mark.cards and _same_week(at, mark.since):
            entries = {}
        elif times and at < times[-1]:
            forgotten = len(times) == _TIMES_KEPT and at < times[0]
            following = at + 1 if forgotten else min(it for it in times if it > at)
            put_back += [(row.user_id, entry.id, following) for entry in row.entries]
            mark.since = max(mark.since, following)
        else:
            held = mark.cards if _same_week(at, mark.since) else frozenset()
            mark.cards, mark.since = frozenset(entries), at
            entries = {digest: it for digest, it in entries.items() if digest not in held}
        mark.times = sorted({*mark.times, at})[-_TIMES_KEPT:]
        if entries:
            changes.append(Change(row.user_id, at, {it.id: it.item for it in entries.values()}))
    restored: dict[tuple[str, int], dict[str, Item]] = {}
    for (user_id, insight_id, at), item in zip(put_back, join(put_back), strict=True):
        if item:
            restored.setdefault((user_id, at), {})[insight_id] = item
    return changes + [Change(*key, items) for key, items in restored.items()]


def _same_week(one: int, other: int) -> bool:
    return week_of(one) == week_of(other)


def _digest(entry: Entry) -> int:
    digest = hashlib.blake2b(entry.packed_item, digest_size=8)
    digest.update(entry.id.encode())
    return int.from_bytes(digest.digest())
