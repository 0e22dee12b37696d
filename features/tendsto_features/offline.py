"""The history of the features, in Parquet files or a PostgreSQL table. Feast reads both."""

import io
import math
import os
import uuid
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Protocol, cast

import numpy as np
import pandas as pd
import polars as pl
import psycopg
import sqlalchemy as sa
from feast import FeatureStore, FileSource
from feast.data_source import DataSource
from feast.infra.offline_stores.contrib.postgres_offline_store import postgres
from feast.infra.offline_stores.contrib.postgres_offline_store.postgres_source import (
    PostgreSQLSource,
)
from feast.infra.offline_stores.offline_utils import get_feature_view_query_context
from filelock import FileLock, Timeout
from sqlalchemy.dialects.postgresql import ARRAY

from tendsto.errors import InputError, UnavailableError
from tendsto.records import Database
from tendsto.records.locks import file_lock
from tendsto_features.definitions import ARRAYS
from tendsto_features.row import Row, unpack

_NAME = "insight_history"
_TIME = "event_timestamp"
_FEATURES = [f"{_NAME}:{name}" for name in ARRAYS]
_PATIENCE_SECONDS = 50
_SMALL_FILES = 100
_SMALL_ROWS = 500


class Offline(Protocol):
    def config(self) -> dict[str, Any]:
        """The `offline_store` of feature_store.yaml."""

    def source(self) -> DataSource: ...
    def prepare(self) -> None: ...
    def append(self, rows: Sequence[Row]) -> None: ...
    def erase(self, user_ids: Collection[str]) -> None: ...
    def user_ids(self) -> set[str]: ...
    def forget_before(self, moment: datetime) -> None: ...
    def join(self, feast: FeatureStore, keys: pd.DataFrame) -> pd.DataFrame:
        """`keys` and their arrays, as they were at each `event_timestamp`."""


def _frame(rows: Sequence[Row]) -> pl.DataFrame:
    entries = [entry for row in rows for entry in row.entries]
    states, histograms = unpack(entries)
    times = np.array([row.made_at for row in rows for _ in row.entries], np.int64)
    arrays = zip(ARRAYS, (states, *histograms), strict=True)
    return pl.DataFrame(
        [
            pl.Series("user_id", [row.user_id for row in rows for _ in row.entries], pl.String),
            pl.Series("insight_id", [entry.id for entry in entries], pl.String),
            pl.Series(_TIME, times).cast(pl.Datetime("us", "UTC")),
            *(pl.Series(name, array).cast(pl.List(pl.Int32)) for name, array in arrays),
        ]
    )


class ParquetHistory:
    """Each write is a new file, since Feast's own writer would rewrite the whole history."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def config(self) -> dict[str, Any]:
        return {"type": "duckdb"}

    def source(self) -> DataSource:
        return FileSource(name=_NAME, path=str(self._folder / "*.parquet"), timestamp_field=_TIME)

    def prepare(self) -> None:
        if not (empty := self._folder / "empty.parquet").exists():  # DuckDB needs one file.
            with self.steady():
                self._write(_frame([]), empty)

    @contextmanager
    def steady(self) -> Iterator[None]:
        with self._reachable(), FileLock(self._folder / "lock", timeout=_PATIENCE_SECONDS):
            yield

    @contextmanager
    def _reachable(self) -> Iterator[None]:
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise UnavailableError(f"the offline store is not available ({error})") from None

    def join(self, feast: FeatureStore, keys: pd.DataFrame) -> pd.DataFrame:
        # Feast turns on warnings, and those of its own dependencies would reach the command's user.
        with self.steady(), warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return feast.get_historical_features(keys, _FEATURES).to_df()

    def append(self, rows: Sequence[Row]) -> None:
        """Never waits for a reader. A request that finds new data writes a file for one person."""
        frame = _frame(rows)
        with self._reachable(), file_lock(self._folder / "drafts", math.inf, shared=True):
            self._add(frame, "small" if frame.height < _SMALL_ROWS else "part")
            with suppress(Timeout), FileLock(self._folder / "lock", timeout=0):
                if len(small := list(self._folder.glob("small-*.parquet"))) >= _SMALL_FILES:
                    self._add(pl.read_parquet(small, glob=False), "part")
                    for file in small:
                        file.unlink()

    def erase(self, user_ids: Collection[str]) -> None:
        with self.steady(), file_lock(self._folder / "drafts", math.inf):
            for draft in self._folder.glob("*.draft"):  # Left by a crash.
                draft.unlink()
        if user_ids:
            self._delete(pl.col("user_id").is_in(list(user_ids)))

    def user_ids(self) -> set[str]:
        with self.steady():
            files = self._folder.glob("*.parquet")
            columns = (pl.read_parquet(it, columns=["user_id"], glob=False) for it in files)
            return {user_id for it in columns for user_id in it["user_id"].unique()}

    def forget_before(self, moment: datetime) -> None:
        self._delete(pl.col(_TIME) < moment)

    def _delete(self, unwanted: pl.Expr) -> None:
        with self.steady():
            for file in list(self._folder.glob("*.parquet")):
                rows = pl.scan_parquet(file, glob=False)
                if not rows.select(unwanted.any()).collect().item():
                    continue
                if (kept := rows.filter(~unwanted).collect()).height:
                    self._write(kept, file)
                else:
                    file.unlink()

    def _add(self, frame: pl.DataFrame, size: str) -> None:
        if frame.height:
            self._write(frame, self._folder / f"{size}-{uuid.uuid4().hex}.parquet")

    def _write(self, frame: pl.DataFrame, file: Path) -> None:
        content = io.BytesIO()
        frame.write_parquet(content)
        with (draft := file.with_suffix(".draft")).open("wb") as out:
            out.write(content.getbuffer())
            out.flush()
            os.fsync(out.fileno())
        draft.replace(file)


_TABLE = sa.Table(
    _NAME,
    sa.MetaData(),
    sa.Column("user_id", sa.Text, nullable=False, index=True),
    sa.Column("insight_id", sa.Text, nullable=False),
    sa.Column(_TIME, sa.DateTime(timezone=True), nullable=False, index=True),
    *(sa.Column(name, ARRAY(sa.Integer), nullable=False) for name in ARRAYS),
)

# Feast's SDK puts the ids of a join into a table, which stays if the join is killed.
_JOINS = sa.text(
    "SELECT relname, obj_description(pg_class.oid, 'pg_class') FROM pg_class "
    "JOIN pg_attribute ON attrelid = pg_class.oid AND attname = 'user_id' "
    "WHERE relname ~ '^feast_entity_df_[0-9a-f]{32}$' AND pg_table_is_visible(pg_class.oid) "
    "AND pg_has_role(relowner, 'USAGE')"
)
_UNDEFINED_TABLE = "42P01"


class PostgresHistory:
    """Feast's PostgreSQL store has no writer at all."""

    def __init__(self, url: str) -> None:
        self._database = Database(url)
        if self._database.is_sqlite:
            raise InputError("the offline store's URL is postgresql://USER:PASSWORD@HOST/NAME")

    def config(self) -> dict[str, Any]:
        """For Feast's SDK, which takes one server: the one that we have found."""
        with self._database.reading() as connection:
            schema = connection.scalar(sa.select(sa.func.current_schema()))
            found = cast(psycopg.Connection, connection.connection.driver_connection).info
            options = self._database.url.query
            return {
                "type": "postgres",
                "host": found.host,
                "port": found.port,
                "database": found.dbname,
                "db_schema": schema or "public",
                "user": found.user,
                "password": found.password,
                "sslmode": options.get("sslmode", "prefer"),
                **{f"{it}_path": options.get(it) for it in ("sslrootcert", "sslcert", "sslkey")},
            }

    def source(self) -> DataSource:
        return PostgreSQLSource(name=_NAME, table=_NAME, timestamp_field=_TIME)

    def prepare(self) -> None:
        with self._database.writing() as connection:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(_NAME))))
            _TABLE.create(connection, checkfirst=True)

    def join(self, feast: FeatureStore, keys: pd.DataFrame) -> pd.DataFrame:
        """Feast's own query, on our connection and with the keys as parameters.

        Feast would create a table of them, and send an option that PgBouncer refuses.
        """
        view, span = feast.get_feature_view(_NAME), (keys[_TIME].min(), keys[_TIME].max())
        [context] = get_feature_view_query_context(
            _FEATURES, [view], feast.registry, feast.project, span
        )
        columns = {
            "user_id": "text",
            "insight_id": "text",
            "asked_at": "int8",
            _TIME: "timestamptz",
        }
        arrays = ", ".join(f"%({name})s::{kind}[]" for name, kind in columns.items())
        query = postgres.build_point_in_time_query(
            [asdict(context)],
            f"SELECT * FROM unnest({arrays}) AS keys({', '.join(columns)})",
            _TIME,
            columns.keys(),
            postgres.MULTIPLE_FEATURE_VIEW_POINT_IN_TIME_JOIN,
            use_cte=True,
        )
        with self._database.reading() as connection:
            rows = connection.exec_driver_sql(query, {it: keys[it].tolist() for it in columns})
            return pd.DataFrame(rows.all(), columns=[*rows.keys()])

    def append(self, rows: Sequence[Row]) -> None:
        literals = (
            "{" + pl.col(name).cast(pl.List(pl.String)).list.join(",") + "}" for name in ARRAYS
        )
        columns = _frame(rows).with_columns(**dict(zip(ARRAYS, literals, strict=True)))
        # One statement, with each column as an array of text.
        statement = sa.text(
            f"INSERT INTO {_NAME} SELECT u, i, t, s::int[], a::int[], b::int[] FROM unnest("
            f"CAST(:user_id AS text[]), CAST(:insight_id AS text[]), "
            f"CAST(:{_TIME} AS timestamptz[]), CAST(:state_vector AS text[]), "
            "CAST(:histogram_a AS text[]), CAST(:histogram_b AS text[])) AS r(u, i, t, s, a, b)"
        )
        with self._database.writing() as connection:
            connection.execute(statement, columns.to_dict(as_series=False))

    def erase(self, user_ids: Collection[str]) -> None:
        for table in self._tables():
            with self._unless_dropped() as connection:
                connection.execute(table.delete().where(table.c.user_id.in_(user_ids)))

    def user_ids(self) -> set[str]:
        found: set[str] = set()
        for table in self._tables():
            with self._unless_dropped() as connection:
                found.update(connection.scalars(sa.select(table.c.user_id).distinct()))
        return found

    def forget_before(self, moment: datetime) -> None:
        """Also drops the tables of joins that a run of an earlier day saw, which are long dead."""
        with self._database.writing() as connection:
            connection.execute(_TABLE.delete().where(_TABLE.c[_TIME] < moment))
            joins = connection.execute(_JOINS).all()
        today = datetime.now(UTC).date()
        for name, first_seen in joins:
            with self._unless_dropped() as connection:
                if first_seen is None:
                    connection.exec_driver_sql(f"COMMENT ON TABLE {name} IS '{today}'")
                elif first_seen < str(today - timedelta(1)):
                    connection.exec_driver_sql(f"DROP TABLE {name}")

    def _tables(self) -> list[sa.TableClause]:
        with self._database.reading() as connection:
            names = connection.scalars(_JOINS).all()
        return [_TABLE, *(sa.table(name, sa.column("user_id")) for name in names)]

    @contextmanager
    def _unless_dropped(self) -> Iterator[sa.Connection]:
        """A join that ends drops its table."""
        try:
            with self._database.writing() as connection:
                yield connection
        except sa.exc.ProgrammingError as error:
            if getattr(error.orig, "sqlstate", None) != _UNDEFINED_TABLE:
                raise
