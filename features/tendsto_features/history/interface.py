"""What the history asks of the place where it lies."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any, Protocol

import pandas as pd
import sqlalchemy as sa
from feast import FeatureStore
from feast.data_source import DataSource

from tendsto_features.history.changes import Change

NAME = "insight_history"
TIME = "event_timestamp"


class Storage(Protocol):
    def config(self) -> dict[str, Any]:
        """The `offline_store` of feature_store.yaml."""

    def source(self) -> DataSource: ...
    def prepare(self) -> None: ...
    def writing(self, *, alone: bool = False) -> AbstractContextManager[sa.Connection]:
        """A transaction on the marks. One that is `alone` waits for all that have begun.

        So do `erase` and `user_ids`.
        """

    def append(self, connection: sa.Connection, changes: Sequence[Change]) -> None: ...
    def erase(self, user_ids: Collection[str]) -> None: ...
    def user_ids(self) -> set[str]: ...
    def forget_before(self, moment: datetime) -> None:
        """Drop the weeks that had ended by then."""

    def join(self, feast: FeatureStore, keys: pd.DataFrame) -> pd.DataFrame:
        """`keys` and their arrays, as they were at each `event_timestamp`."""

    def close(self) -> None: ...
