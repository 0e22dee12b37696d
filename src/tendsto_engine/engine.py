"""The stores and models that the use cases work with."""

import threading
import zlib
from importlib.metadata import version
from typing import TYPE_CHECKING, Self

from tendsto.catalog import load_catalog
from tendsto.records import open_records
from tendsto.records.database import sqlite_url
from tendsto_engine.feed.showings import Showings
from tendsto_engine.lifecycle.models import Models
from tendsto_engine.settings import Settings

if TYPE_CHECKING:
    from tendsto_features.store import Features


class Engine:
    """Use it in a `with` block, so that what was shown last is written too. Threads may share it.

    `recipe` stands for the code and the catalogue. Features of another recipe are made again.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        from tendsto_engine.people.privacy import finish_erasures

        self.settings = settings or Settings.from_environment()
        self.home = self.settings.private_home()
        self.catalog = load_catalog(self.settings.catalog)
        self.recipe = zlib.crc32(version("tendsto").encode(), self.catalog.digest)
        url = self.settings.database_url or sqlite_url(self.home / "records.sqlite")
        self.records = open_records(url)
        self.models = Models(self.settings, self.catalog)
        self.showings = Showings(self.records)
        self._features: Features | None = None
        self._opening = threading.Lock()
        finish_erasures(self)

    @property
    def features(self) -> "Features":
        """Opened on first use, because Feast takes seconds to import."""
        with self._opening:
            if self._features is None:
                from tendsto_features.store import Features

                beside_records = None if self.records.is_sqlite else self.settings.database_url
                offline_url = self.settings.offline_url or beside_records
                folder = self.home / "features"
                self._features = Features(folder, self.settings.redis_url, offline_url)
            return self._features

    def check(self) -> None:
        """Raise `UnavailableError` unless the stores of the request path answer."""
        with self.records.reading() as connection:
            connection.exec_driver_sql("SELECT 1 FROM people LIMIT 1").all()
        self.features.online.read([""])

    def close(self) -> None:
        try:
            self.showings.flush()
        finally:
            self.records.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
