"""What was shown, kept in memory for a moment so that it can be written in batches."""

import threading
from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa

from tendsto.records import Database, shown
from tendsto.records.shown import Showing

_MAX_WAITING = 20_000
_BATCH = 500

Recent = list[tuple[int, int, str]]
"""The day, digest and insight ids of each list that one person was shown."""


class Showings:
    """A crash loses those since the last `flush`, and so does a long failure of the records.

    Little follows from that: an insight may come back without its few days of rest.
    """

    def __init__(self, records: Database) -> None:
        self._records = records
        self._waiting: dict[int, list[Showing]] = {}
        self._changing, self._flushing = threading.Lock(), threading.Lock()

    def add(self, showing: Showing) -> None:
        with self._changing:
            if len(self._waiting) < _MAX_WAITING:
                self._waiting[showing.person] = [*self._waiting.get(showing.person, ()), showing]

    def on_days(
        self, connection: sa.Connection, people: Collection[int], days: Collection[int]
    ) -> dict[int, Recent]:
        recent: dict[int, Recent] = defaultdict(list)
        for person in people:  # Before the records, so that a flush in between hides nothing.
            for it in self._waiting.get(person, ()):
                recent[person].append((it.day, it.digest, it.insight_ids))
        for person, day, digest, ids in shown.on_days(connection, people, days):
            recent[person].append((day, digest, ids))
        return recent

    def flush(self) -> None:
        with self._flushing:
            with self._changing:
                waiting = list(self._waiting.items())
            for start in range(0, len(waiting), _BATCH):
                batch = waiting[start : start + _BATCH]
                with self._records.writing() as connection:
                    shown.add(connection, [showing for _, own in batch for showing in own])
                with self._changing:
                    for person, written in batch:
                        if rest := self._waiting[person][len(written) :]:
                            self._waiting[person] = rest
                        else:
                            del self._waiting[person]
