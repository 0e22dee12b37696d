"""The same records in fewer and smaller rows.

A person's block of days is one row, and so is what they were told, and so are their statuses. An
answer that stands is no longer kept as a tap too, and what was shown or answered is compressed.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

import msgspec
import numpy as np
import sqlalchemy as sa
from alembic import op

from tendsto.records.deflated import Deflated
from tendsto.records.feedback import checksum_of
from tendsto.records.series import pack

revision = "0013"
down_revision = "0012"

_ROWS_AT_ONCE = 2000
_HAS_LZ4 = sa.text(
    "SELECT 'lz4' = ANY(enumvals) FROM pg_settings WHERE name = 'default_toast_compression'"
)
_Rows = Iterable[dict[str, Any]]


def upgrade() -> None:
    op.add_column("heads", sa.Column("recent", sa.LargeBinary))
    if op.get_bind().dialect.name == "postgresql" and op.get_bind().scalar(_HAS_LZ4):
        # It halves a head, on which the default method gives up.
        op.execute("ALTER TABLE heads ALTER state SET COMPRESSION lz4")
    _rebuild(
        "series",
        _blocks,
        ["block"],
        sa.Column("block", sa.Integer, primary_key=True),
        sa.Column("names", sa.Text, nullable=False),
        sa.Column("days", sa.LargeBinary, nullable=False),
    )
    _rebuild("told", _told, [], sa.Column("news", sa.LargeBinary, nullable=False))
    _rebuild(
        "statuses",
        _statuses,
        [],
        sa.Column("day", sa.Integer, nullable=False),
        sa.Column("findings", sa.LargeBinary, nullable=False),
    )
    _rebuild(
        "shown",
        _lists,
        [],
        sa.Column("day", sa.Integer, primary_key=True),
        sa.Column("digest", sa.BigInteger, primary_key=True),
        sa.Column("features_at", sa.BigInteger, nullable=False),
        sa.Column("model_version", sa.Text, nullable=False),
        sa.Column("insight_ids", sa.Text, nullable=False),
        sa.Column("items", Deflated, nullable=False),
        *(sa.Column(name, sa.LargeBinary) for name in ("told", "propensities")),
        sa.Column("offered", Deflated),
    )
    _rebuild(
        "feedback",
        lambda rows: (it | {"id_checksum": checksum_of(it["id"])} for it in rows),
        [],
        *(sa.Column(name, sa.Integer, primary_key=True) for name in ("day", "number")),
        sa.Column("id_checksum", sa.Integer, primary_key=True),
        sa.Column("chance", sa.Double, nullable=False),
        sa.Column("features_at", sa.BigInteger, nullable=False),
        sa.Column("answered_at", sa.BigInteger),
        sa.Column("liked", sa.Boolean, nullable=False),
        *(sa.Column(it, sa.Text, nullable=False) for it in ("id", "insight_id", "model_version")),
        sa.Column("item", Deflated, nullable=False),
    )
    op.execute("CREATE INDEX ix_feedback_day ON feedback (day) WHERE number > 0")
    op.execute(
        "UPDATE feedback SET answered_at = taps.answered_at FROM taps WHERE "
        "taps.person = feedback.person AND taps.id = feedback.id AND taps.answered_at IS NOT NULL"
    )
    op.execute("DELETE FROM taps WHERE (person, id) IN (SELECT person, id FROM feedback)")


def _rebuild(
    name: str, convert: Callable[[_Rows], _Rows], order: Sequence[str], *columns: sa.Column[Any]
) -> None:
    connection = op.get_bind()
    op.rename_table(name, f"old_{name}")
    old = sa.Table(f"old_{name}", sa.MetaData(), autoload_with=connection)
    owner = sa.ForeignKey("people.id", ondelete="CASCADE")
    person = sa.Column("person", sa.Integer, owner, primary_key=True, autoincrement=False)
    new = op.create_table(name, person, *columns)
    rows = iter(convert(_rows_of(old, order)))
    while some := [*islice(rows, _ROWS_AT_ONCE)]:
        connection.execute(new.insert(), some)
    op.drop_table(old.name)


def _rows_of(table: sa.Table, order: Sequence[str]) -> Iterator[dict[str, Any]]:
    """One person at a time, so that memory does not grow with the records."""
    connection = op.get_bind()
    query = sa.select(table).where(table.c.person == sa.bindparam("who")).order_by(*order)
    for person in connection.scalars(sa.select(table.c.person).distinct().order_by("person")).all():
        yield from map(dict, connection.execute(query, {"who": person}).mappings().all())


def _blocks(rows: _Rows) -> _Rows:
    for (person, block), group in groupby(rows, lambda it: (it["person"], it["block"])):
        own = {it["name"]: np.frombuffer(it["days"], "<f8") for it in group}
        names, days = pack([*own], np.array([*own.values()]))
        if days:
            yield {"person": person, "block": block, "names": names, "days": days}


def _told(rows: _Rows) -> _Rows:
    for person, group in groupby(rows, lambda it: it["person"]):
        news = np.array([(it["day"], it["news"]) for it in group], "<u4")
        yield {"person": person, "news": news.tobytes()}


def _lists(rows: _Rows) -> _Rows:
    for it in rows:
        if it["told"]:
            cards = [(it["day"], *checksums) for checksums in msgspec.msgpack.decode(it["told"])]
            it["told"] = np.array(cards, "<u4").tobytes()
        yield it | {"offered": it["offered"] and zlib.decompress(it["offered"])}


def _statuses(rows: _Rows) -> _Rows:
    for (person, day), group in groupby(rows, lambda it: (it["person"], it["day"])):
        findings = {it["insight_id"]: it["status"] for it in group if it["insight_id"]}
        yield {"person": person, "day": day, "findings": msgspec.msgpack.encode(findings)}
