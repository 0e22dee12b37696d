"""The offline store: rows wait in memory for a moment, and what they change is added in batches."""

import threading
from collections.abc import Collection, Sequence
from datetime import datetime

import numpy as np
import pandas as pd
from feast import FeatureStore

from tendsto.preference import Item
from tendsto.records import Database, people
from tendsto_features.definitions import ARRAYS
from tendsto_features.history import marks
from tendsto_features.history.changes import Key, changes_in
from tendsto_features.history.interface import TIME, Storage
from tendsto_features.row import Row

_WORTH_A_WRITE = 50
_MAX_WAITING = 1_000


class Offline:
    """A crash loses the rows since the last `flush`.

    Until the person's next row, a join then gives the features of the one before.
    """

    def __init__(self, storage: Storage, feast: FeatureStore, records: Database) -> None:
        self._storage, self._feast, self._records = storage, feast, records
        self._waiting: list[Row] = []
        self._changing, self._flushing = threading.Lock(), threading.Lock()

    def append(self, rows: Sequence[Row]) -> None:
        """A pipeline's batch is written at once. So are rows that no one has come to flush."""
        if len(self._waiting) >= _MAX_WAITING:
            self.flush()  # First, so that memory does not fill while the store is away.
        with self._changing:
            self._waiting += rows
        if len(rows) >= _WORTH_A_WRITE:
            self.flush()

    def flush(self) -> None:
        with self._flushing:
            if rows := self._waiting[:]:
                self._write(rows)
                with self._changing:
                    del self._waiting[: len(rows)]

    def _write(self, rows: Sequence[Row]) -> None:
        with self._storage.writing() as connection:
            # Whoever is buried after this read has their history erased after this transaction.
            with self._records.reading() as records:
                present = people.find(records, {row.user_id for row in rows})
            if not present:
                return
            ends = marks.lock(connection, present)
            rows = [row for row in rows if row.user_id in present]
            if changes := changes_in(rows, ends, self._join):
                self._storage.append(connection, changes)
            marks.put(connection, ends)

    def as_they_were(self, wanted: Sequence[Key]) -> list[Item | None]:
        self.flush()
        return self._join(wanted)

    def _join(self, wanted: Sequence[Key]) -> list[Item | None]:
        if not wanted:
            return []
        keys = pd.DataFrame(sorted(set(wanted)), columns=["user_id", "insight_id", "asked_at"])
        keys[TIME] = pd.to_datetime(keys["asked_at"], unit="us", utc=True)
        joined = self._storage.join(self._feast, keys)
        columns = joined[["user_id", "insight_id", "asked_at", *ARRAYS]].dropna()
        found = {
            (user_id, insight_id, time): _item(*arrays)
            for user_id, insight_id, time, *arrays in columns.itertuples(index=False)
        }
        return [found.get(key) for key in wanted]

    def erase(self, user_ids: Collection[str]) -> None:
        self._storage.erase(user_ids)

    def user_ids(self) -> set[str]:
        self.flush()
        return self._storage.user_ids()

    def forget_before(self, moment: datetime) -> None:
        """Drop the weeks that had ended by then."""
        self.flush()
        self._storage.forget_before(moment)

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._storage.close()


def _item(state: Sequence[int], a: Sequence[int], b: Sequence[int]) -> Item:
    counts = np.array([a, b], "<u2")
    return Item(tuple(np.flatnonzero(state).tolist()), counts.tobytes() if counts.any() else b"")
