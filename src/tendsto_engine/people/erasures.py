"""See erasures through, whatever fails meanwhile.

An erasure has three steps, none of which holds up writers for long. It is entered in a ledger, a
folder with an empty file for each keyed hash, which lies outside the database so that restoring a
backup does not undo it. The person's records are replaced by a tombstone, after which nothing
writes their features. Then the features go. Only hashes are kept, so an erasure that was cut short
finds its person by hashing every id in the feature store.
"""

import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from tendsto.errors import UnavailableError
from tendsto.records import Database, erasure, files, people

if TYPE_CHECKING:
    from tendsto_features.store import Features

_LOCK = "erasures"


class Erasures:
    def __init__(self, records: Database, ledger: Path) -> None:
        self._records, self._ledger = records, ledger

    def begin(self, user_id: str) -> bool:
        """Remove a person from the records. True if they were there, or their features may be."""
        with self._records.reading() as connection:
            digest = people.digest_of(connection, user_id)
        self._enter([digest])
        with self._records.writing() as connection:
            return erasure.bury(connection, digest)

    def finish(self, user_id: str, features: "Features") -> None:
        with self._records.lock(_LOCK):
            with self._records.reading() as connection:
                digest, due = people.digest_of(connection, user_id), erasure.unscrubbed(connection)
            if digest not in due:
                return
            if len(due) > 1 and self._records.is_sqlite:  # One scrub serves all who are waiting.
                self._sweep(features, regardless=False)
            else:
                self._remove([user_id], [digest], features)

    def follow_ledger(self) -> bool:
        """Bury whoever a restored backup brought back. True if any erasure is unfinished."""
        with self._records.reading() as connection:
            buried = erasure.buried(connection)
        entered = {file.name for file in self._ledger.glob("[0-9a-f]" * 64)}
        if lost := buried.keys() - entered:
            self._enter(lost)
        for digest in (undone := entered - buried.keys()):
            self._records.give_way()
            with self._records.writing() as connection:
                erasure.bury(connection, digest)
        return bool(undone) or not all(buried.values())

    def catch_up(self, features: "Features") -> None:
        """Finish what was cut short, and what an older snapshot of Redis has undone."""
        with self._records.reading() as connection:
            buried = erasure.buried(connection)
        if not all(buried.values()) or features.online.has_missed(buried):
            with self._records.lock(_LOCK, wait=False) as had:
                if had:
                    self._sweep(features, regardless=False)

    def sweep(self, features: "Features") -> None:
        """Look through the whole feature store for anyone who has a tombstone."""
        with self._records.lock(_LOCK):
            self._sweep(features, regardless=True)

    def _sweep(self, features: "Features", *, regardless: bool) -> None:
        with self._records.reading() as connection:
            buried = erasure.buried(connection)
        due = not all(buried.values()) or features.online.has_missed(buried)
        if not (due or (regardless and buried)):
            return
        held = features.user_ids()
        with self._records.reading() as connection:
            gone = [id_ for id_, it in people.digests_of(connection, held).items() if it in buried]
        if due or gone:
            self._remove(gone, buried, features)

    def _remove(self, ids: Collection[str], digests: Collection[str], features: "Features") -> None:
        features.erase(ids)
        features.online.note_erasures(digests)
        if features.online.scrub() & files.scrub(self._records, tables=["people"]):
            with self._records.writing() as connection:
                erasure.mark_scrubbed(connection, erasure.unscrubbed(connection) & {*digests})

    def _enter(self, digests: Collection[str]) -> None:
        try:
            self._ledger.mkdir(0o700, parents=True, exist_ok=True)
            for digest in digests:
                (self._ledger / digest).touch(0o600)
            folder = os.open(self._ledger, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        except OSError as error:
            raise UnavailableError(f"cannot write to the tombstones ({error.strerror})") from None
